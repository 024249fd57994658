// The places of flattened inputs and results among the caller's lists and dictionaries.
#pragma once
#include <graft/pt2/container/json.hpp>

#include <algorithm>

namespace graft::inline v0::pt2::detail {

/// The keys of a dictionary or the fields of a dataclass; nothing for other containers.
inline std::vector<std::string> keys_of(json tree) {
  const auto context = tree.find("context");
  if (!context || !context->is(json_kind::string) || !context->string().starts_with('[') ||
      !nlohmann::json::accept(context->string()))
    return {};
  const json_document document(context->string(), "the keys of a dictionary");
  const json all = document.root();
  std::vector<std::string> keys;
  for (const json key : all.size() > 0 && all.begin().is(json_kind::array) ? all.begin() : all)
    keys.push_back(key.is(json_kind::string)    ? std::string(key.string())
                   : key.is(json_kind::integer) ? message(key.integer())
                                                : message(keys.size()));
  return keys;
}

/// Appends a path such as `batch/left/0` for each leaf.
inline void append_paths(json tree, const std::string& path, std::vector<std::string>& paths) {
  if (path.size() > limits::path_size)
    fail("the name of an input or a result is longer than the limit of ", limits::path_size,
         " bytes");
  if (!tree.find("type"))
    return paths.push_back(path);
  const std::vector<std::string> keys = keys_of(tree);
  std::size_t i = 0;
  for (const json child : tree["children_spec"]) {
    append_paths(child, message(path, '/', i < keys.size() ? keys[i] : message(i)), paths);
    ++i;
  }
}

/// Its trees are JSON within strings, of the form `[version, tree]`.
inline std::optional<json> call_signature(json module) {
  const auto calls = module.find("module_call_graph");
  return calls && calls->size() > 0 ? calls->begin().find("signature") : std::nullopt;
}

/// `output` for a lone result, else `output_0` or `output_logits`.
inline std::vector<std::string> output_paths(json module) {
  std::vector<std::string> paths;
  if (const auto signature = call_signature(module))
    if (const json_document tree((*signature)["out_spec"].string(), "the tree of results");
        tree.root().size() == 2)
      append_paths(++tree.root().begin(), "output", paths);
  for (std::string& path : paths)
    std::replace(path.begin(), path.end(), '/', '_');
  return paths;
}

inline std::string output_name(const std::vector<std::string>& paths, std::size_t position) {
  return position < paths.size() ? paths[position] : message("output_", position);
}

/// Guards call an input by its path, as in `L['batch']['left'][0]`.
class input_paths {
public:
  /// `inputs` are the user's inputs of the graph, flattened: tensors and Python values alike.
  input_paths(json module, std::vector<json> inputs) : inputs_(std::move(inputs)) {
    if (const auto signature = call_signature(module);
        signature && signature->find("forward_arg_names"))
      name_arguments(*signature);
  }

  /// The input at a path. Where the tree of arguments does not tell, as for the fields of a named
  /// tuple or for `*args`, the input's own name does: torch makes it from the same path.
  json find(std::string_view python) const {
    const std::string path = plain(python);
    const std::string tail = path.substr(path.find('/') + 1); // As for `**kwargs`.
    for (const std::string& wanted : {path, tail}) {
      for (std::size_t i = 0; i < inputs_.size(); ++i)
        if ((i < paths_.size() && paths_[i] == wanted) || message("flat_args/", i) == wanted)
          return inputs_[i];
      for (const json input : inputs_)
        if (const json tensor = input.choice();
            tensor.key() == "as_tensor" && tensor["name"].string() == node_name(wanted))
          return input;
    }
    fail("no input is called ", python);
  }

private:
  /// `L['batch'].left[0]` becomes `batch/left/0`.
  static std::string plain(std::string_view python) {
    std::string path;
    for (const char c : python.substr(python.empty() ? 0 : 1))
      if (c == '[' || c == '.')
        path += path.empty() ? "" : "/";
      else if (c != ']' && c != '\'' && c != '"')
        path += c;
    return path;
  }

  static std::string node_name(std::string path) {
    for (char& c : path)
      c = c == '/' ? '_' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return path;
  }

  /// The tree is the pair (positional, keywords), and the names follow its order.
  void name_arguments(json signature) {
    const json_document tree(signature["in_spec"].string(), "the tree of inputs");
    const json names = signature["forward_arg_names"];
    if (tree.root().size() != 2)
      return;
    json name = names.begin();
    for (const json group : (++tree.root().begin())["children_spec"])
      for (const json argument : group["children_spec"]) {
        if (name == names.end())
          return;
        append_paths(argument, std::string(name.string()), paths_);
        ++name;
      }
  }

  std::vector<json> inputs_;
  std::vector<std::string> paths_;
};

}
