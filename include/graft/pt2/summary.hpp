// What an archive declares of its methods. It can be read even where they themselves are refused.
#pragma once
#include <graft/pt2/read.hpp>
#include <graft/tensor/summary.hpp>

namespace graft::inline v0::pt2 {
namespace detail {

inline tensor::port_summary port_of(std::string_view name, const tensor_type& type) {
  return {std::string(name), message(type.element), {type.shape.begin(), type.shape.end()}};
}

inline void add_summary(archive& file, const std::string& method, size_names& renamed,
                        tensor::model_summary& model) {
  const json_document document = file.program(method);
  const json module = document.root()["graph_module"];
  size_table sizes(document.root(), user_inputs(module), renamed);
  scope names(module["graph"], sizes);
  tensor::method_summary found{.name = file.methods().size() == 1 ? "forward" : method,
                               .guards = sizes.guards()};
  for (const json argument : user_inputs(module))
    for (const item& input : items_of(argument))
      if (input.is_name())
        found.inputs.push_back(port_of(input.content.string(), names.type(input.content.string())));

  const std::vector<std::string> paths = output_paths(module);
  std::size_t position = 0;
  for (const json spec : module["signature"]["output_specs"])
    if (const json output = spec.choice(); output.key() == "user_output") {
      if (const json result = output["arg"].choice(); result.key() == "as_tensor")
        found.outputs.push_back(
            port_of(output_name(paths, position), names.type(result["name"].string())));
      ++position;
    }

  constexpr std::string_view prefix = "torch.ops.";
  for (const json node : module["graph"]["nodes"]) {
    const std::string_view target = node["target"].string();
    ++model.operators[std::string(target.substr(target.starts_with(prefix) ? prefix.size() : 0))];
  }
  model.methods.push_back(std::move(found));
}

} // namespace detail

/// The names of an archive's methods, sorted. A program that was saved alone is called "model".
/// Fails if the file is no archive.
inline std::vector<std::string> method_names(const mapped_file& bytes) {
  return detail::archive(bytes).methods();
}

/// The signatures of all methods, or of the chosen one, and the operators of their outermost
/// graphs. It converts no operator and reads no weight. Of the settings it takes `method` and
/// `size_names`. Fails if the archive is damaged, or lacks the chosen method.
inline tensor::model_summary summarize(const mapped_file& bytes, const options& settings = {}) {
  detail::archive file(bytes);
  detail::size_names renamed(settings.size_names);
  tensor::model_summary model;
  for (const std::string& name : settings.method.empty()
                                     ? file.methods()
                                     : std::vector{detail::chosen_method(file, settings.method)})
    detail::add_summary(file, name, renamed, model);
  renamed.refuse_unused();
  return model;
}

}
