// Reads one method: its signature, its nodes, and what it leaves changed.
#pragma once
#include <graft/pt2/program/graph_reader.hpp>
#include <graft/pt2/program/weight_reader.hpp>

namespace graft::inline v0::pt2::detail {

/// Tensors and Python values alike.
inline std::vector<json> user_inputs(json module) {
  std::vector<json> inputs;
  for (const json spec : module["signature"]["input_specs"])
    if (const json input = spec.choice(); input.key() == "user_input")
      inputs.push_back(input["arg"]);
    else if (input.key() == "constant_input")
      inputs.push_back(input["value"]);
  return inputs;
}

class method_reader {
public:
  /// Adds the archive's `method` to `m`, as the function `name`.
  method_reader(archive& file, const std::string& method, const std::string& name, tensor_module& m,
                std::vector<const spelling_table*> spellings, state_table& states,
                size_names& renamed, lifted_states lifted = {})
      : document_(file.program(method)), module_(document_.root()["graph_module"]),
        targets_(std::move(spellings)), sizes_(document_.root(), user_inputs(module_), renamed),
        names_(module_["graph"], sizes_), reader_(m, name, targets_, sizes_),
        graph_(reader_.graph()),
        weights_(file, method, name, states, std::move(lifted), graph_, reader_.tensors(), sizes_) {
  }

  /// Unless the result is empty, the function is unfinished, and must be read anew with that.
  lifted_states read(bool pads_outputs) {
    for (const json spec : module_["signature"]["input_specs"])
      read_input(spec.choice());
    reader_.read_nodes(module_["graph"], names_);
    read_outputs();
    if (lifted_states found = weights_.written_constants(); !found.empty())
      return found;
    for (const auto& [name, id] : inputs_)
      if (reader_.tensors().was_written(id))
        graph_.output(name + "_after", reader_.tensors().read(id));
    for (const open_weight& weight : weights_.opened)
      if (reader_.tensors().was_written(weight.id))
        publish(weight);
    finish(graph_, pads_outputs);
    for (const size_condition& guard : sizes_.guards())
      tensor::add_guard(graph_, guard);
    for (const graft::detail::kept_axis& axis : sizes_.kept_axes())
      tensor::detail::add_kept_axis(graph_, axis);
    return {};
  }

private:
  void read_input(json spec) {
    const std::string_view kind = spec.key();
    if (kind == "user_input") {
      for (const item& input : items_of(spec["arg"]))
        if (input.is_name())
          add_input(input.content.string());
    } else if (kind == "parameter" || kind == "buffer" || kind == "tensor_constant") {
      const std::string_view name = spec[message(kind, "_name")].string();
      placeholders_.emplace(name, spec["arg"]["name"]);
      if (kind == "buffer")
        weights_.buffers.push_back(name);
      names_.bind(spec["arg"]["name"].string(), scope::weight{[=, this](const auto&... declared) {
                    return weights_.open(kind == "tensor_constant", name, declared...);
                  }});
    } else if (kind == "token") {
      const std::string_view name = spec["arg"]["name"].string();
      reader_.define(names_, name, tensor::make_full(graph_, names_.type(name), 0));
    } else if (kind != "constant_input") {
      fail("an input of the kind ", kind, " is not supported");
    }
  }

  /// An integer that was exported as dynamic becomes a tensor of rank 0.
  void add_input(std::string_view name) {
    const value input = graph_.input(std::string(name), names_.type(name));
    if (const auto meta = names_.meta(name)) {
      inputs_.emplace_back(name, reader_.tensors().fresh(input, *meta));
      names_.bind(name, inputs_.back().second);
    } else {
      reader_.define(names_, name, input);
    }
  }

  /// Results that are not tensors are left out. A decomposed graph also returns what it would have
  /// written, and the writes take place after all results are read.
  void read_outputs() {
    const std::vector<std::string> paths = output_paths(module_);
    std::vector<std::pair<tensor_id, expr>> writes;
    std::size_t position = 0;
    for (const json spec : module_["signature"]["output_specs"]) {
      const json output = spec.choice();
      if (output.key().ends_with("_mutation")) {
        writes.emplace_back(mutated_by(output), tensor_named(output["arg"]));
        continue;
      }
      if (output.key() == "token")
        continue;
      if (output.key() != "user_output")
        fail("an output of the kind ", output.key(),
             " is not supported: graft compiles for inference only");
      if (const json result = output["arg"].choice(); result.key() == "as_tensor")
        graph_.output(output_name(paths, position), tensor_named(result));
      ++position;
    }
    for (const auto& [target, contents] : writes)
      reader_.tensors().write(target, contents);
  }

  expr tensor_named(json reference) {
    return reader_.tensor_of(names_[{"name", reference["name"]}]);
  }

  /// From `"buffer_mutation": {"buffer_name": ...}` and its kin.
  tensor_id mutated_by(json output) {
    const std::string_view kind = output.key().substr(0, output.key().rfind('_'));
    const json name = output[message(kind, "_name")];
    const auto weight = placeholders_.find(name.string());
    const bool is_weight = kind != "user_input" && weight != placeholders_.end();
    const scope::meaning target = names_[{"name", is_weight ? weight->second : name}];
    if (!std::holds_alternative<tensor_id>(target))
      fail("the archive is malformed: it mutates ", name.string(), ", which is not a tensor");
    return std::get<tensor_id>(target);
  }

  static bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
    const std::less<> before;
    return before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
  }

  void publish(const open_weight& written) {
    if (written.is_constant)
      fail("the model writes to the constant ", written.name, "; register it as a buffer");
    for (const open_weight& other : weights_.opened)
      if (&other != &written && overlap(written.bytes.bytes(), other.bytes.bytes()))
        fail("the model writes to ", written.name, ", which shares its memory with ", other.name);
    const value contents = reader_.tensors().read(written.id);
    if (graph_.type_of(contents) != type_of(written.data))
      fail("the model resizes ", written.name, ", which keeps its type between runs");
    graph_.add(tensor::set_state_op{written.name}, contents);
  }

  json_document document_;
  json module_;
  target_table targets_;
  size_table sizes_;
  scope names_;
  graph_reader reader_;
  tensor_graph& graph_;
  weight_reader weights_;
  /// What the graph calls each weight.
  std::map<std::string_view, json> placeholders_;
  std::vector<std::pair<std::string, tensor_id>> inputs_;
};

}
