// Reads one method: its signature, its weights, and what it leaves changed.
#pragma once
#include <graft/pt2/container/archive.hpp>
#include <graft/pt2/program/graph_reader.hpp>

namespace graft::inline v0::pt2::detail {

inline tensor::array array_of(const stored_tensor& stored) {
  const mapped_file bytes = stored.window();
  return {stored.type, stored.layout.sizes, stored.layout.strides, 0, bytes.bytes(), bytes.owner()};
}

/// The parameters and buffers that the methods read so far have used.
using state_table = std::map<std::string, tensor::array, std::less<>>;

class method_reader {
public:
  /// Adds the archive's `method` to `m`, as the function `name`.
  method_reader(archive& file, const std::string& method, const std::string& name, tensor_module& m,
                std::vector<const spelling_table*> spellings, state_table& states)
      : name_(name), states_(states), document_(file.program(method)),
        module_(document_.root()["graph_module"]), weights_(file.weights(method)),
        constants_(file.constants(method)), targets_(std::move(spellings)),
        sizes_(document_.root(), user_inputs()), names_(module_["graph"], sizes_),
        reader_(m, name, targets_, sizes_), graph_(reader_.graph()) {}

  void read() {
    for (const json spec : module_["signature"]["input_specs"])
      read_input(spec.choice());
    reader_.read_nodes(module_["graph"], names_);
    read_outputs();
    for (const outside_tensor& outside : writable_)
      if (reader_.tensors().was_written(outside.id))
        publish(outside);
    finish(graph_);
    for (const size_condition& guard : sizes_.guards())
      tensor::add_guard(graph_, guard);
    for (const graft::detail::kept_axis& axis : sizes_.kept_axes())
      tensor::detail::add_kept_axis(graph_, axis);
  }

private:
  /// A tensor that outlives the call.
  struct outside_tensor {
    std::string_view kind;
    std::string name;
    tensor_id id;
    /// Where a weight lies in the archive.
    mapped_file bytes{};
    tensor_type type{};
  };

  std::vector<json> user_inputs() const {
    std::vector<json> inputs;
    for (const json spec : module_["signature"]["input_specs"])
      if (const json input = spec.choice(); input.key() == "user_input")
        inputs.push_back(input["arg"]);
      else if (input.key() == "constant_input")
        inputs.push_back(input["value"]);
    return inputs;
  }

  void read_input(json spec) {
    const std::string_view kind = spec.key();
    if (kind == "user_input") {
      for (const item& input : items_of(spec["arg"]))
        if (input.is_name())
          add_input(input.content.string());
    } else if (kind == "parameter" || kind == "buffer" || kind == "tensor_constant") {
      const std::string_view name = spec[message(kind, "_name")].string();
      const std::string_view local = spec["arg"]["name"].string();
      placeholders_.emplace(name, spec["arg"]["name"]);
      names_.bind(local, scope::weight([=, this] { return open_weight(kind, name, local); }));
    } else if (kind != "constant_input") {
      fail("an input of the kind ", kind, " is not supported");
    }
  }

  /// An integer that was exported as dynamic becomes a tensor of rank 0.
  void add_input(std::string_view name) {
    const value input = graph_.input(std::string(name), names_.type(name));
    if (const auto meta = names_.meta(name)) {
      writable_.push_back({"user_input", std::string(name), reader_.tensors().fresh(input, *meta)});
      names_.bind(name, writable_.back().id);
    } else {
      reader_.define(names_, name, input);
    }
  }

  tensor_id open_weight(std::string_view kind, std::string_view name, std::string_view local) {
    const stored_tensor stored = stored_weight(name, local);
    const tensor::array data = array_of(stored);
    std::string state = kind == "tensor_constant" ? std::string(name) : state_name(name, data);
    const value contents = kind == "tensor_constant" ? tensor::make_constant(graph_, data).id()
                                                     : graph_.add(tensor::state_op{state, data});
    writable_.push_back({kind, std::move(state),
                         reader_.tensors().fresh(contents, *names_.meta(local)), stored.window(),
                         type_of(data)});
    return writable_.back().id;
  }

  /// Buffers that are not persistent lie with the constants.
  stored_tensor stored_weight(std::string_view name, std::string_view local) {
    try {
      auto stored = weights_.find(name);
      stored = stored ? stored : constants_.find(name);
      if (!stored || !names_.meta(local))
        fail("the archive does not hold it");
      check_type(type_of(array_of(*stored)), names_.type(local), sizes_);
      return *stored;
    } catch (const error& cause) {
      fail("the weight ", name, ": ", cause.what());
    }
  }

  /// Methods share a state of one name, unless their contents show them to be different tensors.
  std::string state_name(std::string_view name, const tensor::array& data) {
    const auto [entry, fresh] = states_.emplace(name, data);
    return fresh || same_contents(entry->second, data) ? entry->first : message(name_, ':', name);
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
      if (output.key() != "user_output")
        fail("an output of the kind ", output.key(),
             " is not supported: graft compiles for inference only");
      if (const json result = output["arg"].choice(); result.key() == "as_tensor")
        graph_.output(position < paths.size() ? paths[position] : message("output_", position),
                      tensor_named(result));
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

  void publish(const outside_tensor& written) {
    if (written.kind == "tensor_constant")
      fail("the model writes to the constant ", written.name, "; register it as a buffer");
    for (const outside_tensor& other : writable_)
      if (&other != &written && overlap(written.bytes.bytes(), other.bytes.bytes()))
        fail("the model writes to ", written.name, ", which shares its memory with ", other.name);
    const value contents = reader_.tensors().read(written.id);
    if (written.kind != "user_input" && graph_.type_of(contents) != written.type)
      fail("the model resizes ", written.name, ", which keeps its type between runs");
    if (written.kind == "user_input")
      graph_.output(written.name + "_after", contents);
    else
      graph_.add(tensor::set_state_op{written.name}, contents);
  }

  std::string name_;
  state_table& states_;
  json_document document_;
  json module_;
  tensor_store weights_, constants_;
  target_table targets_;
  size_table sizes_;
  scope names_;
  graph_reader reader_;
  tensor_graph& graph_;
  /// What the graph calls each weight.
  std::map<std::string_view, json> placeholders_;
  std::vector<outside_tensor> writable_;
};

}
