// What an archive declares of a method. It can be read even where the method itself is refused.
#pragma once
#include <graft/pt2/program/method_reader.hpp>

namespace graft::inline v0::pt2::detail {

struct method_summary {
  std::vector<std::pair<std::string, tensor_type>> inputs;
  std::vector<std::pair<std::string, tensor_type>> outputs;
  std::vector<size_condition> guards;
  /// How often the outermost graph calls each, by PyTorch's name.
  std::map<std::string, std::size_t> operators;
};

inline method_summary summarize(archive& file, const std::string& method, size_names& renamed) {
  const json_document document = file.program(method);
  const json module = document.root()["graph_module"];
  size_table sizes(document.root(), user_inputs(module), renamed);
  scope names(module["graph"], sizes);
  method_summary found{{}, {}, sizes.guards(), {}};
  for (const json argument : user_inputs(module))
    for (const item& input : items_of(argument))
      if (input.is_name())
        found.inputs.emplace_back(input.content.string(), names.type(input.content.string()));

  const std::vector<std::string> paths = output_paths(module);
  std::size_t position = 0;
  for (const json spec : module["signature"]["output_specs"])
    if (const json output = spec.choice(); output.key() == "user_output") {
      if (const json result = output["arg"].choice(); result.key() == "as_tensor")
        found.outputs.emplace_back(output_name(paths, position),
                                   names.type(result["name"].string()));
      ++position;
    }

  constexpr std::string_view prefix = "torch.ops.";
  for (const json node : module["graph"]["nodes"]) {
    const std::string_view target = node["target"].string();
    ++found.operators[std::string(target.substr(target.starts_with(prefix) ? prefix.size() : 0))];
  }
  return found;
}

}
