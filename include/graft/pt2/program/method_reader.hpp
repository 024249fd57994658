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

/// An export that is not strict lifts a buffer which it reaches through another object, such as a
/// cache, as a constant. This gives the name of the state that each such constant is.
using lifted_states = std::map<std::string, std::string, std::less<>>;

class method_reader {
public:
  /// Adds the archive's `method` to `m`, as the function `name`.
  method_reader(archive& file, const std::string& method, const std::string& name, tensor_module& m,
                std::vector<const spelling_table*> spellings, state_table& states,
                lifted_states lifted = {})
      : name_(name), states_(states), lifted_(std::move(lifted)), document_(file.program(method)),
        module_(document_.root()["graph_module"]), weights_(file.weights(method)),
        constants_(file.constants(method)), targets_(std::move(spellings)),
        sizes_(document_.root(), user_inputs()), names_(module_["graph"], sizes_),
        reader_(m, name, targets_, sizes_), graph_(reader_.graph()) {}

  /// Unless the result is empty, the function is unfinished, and must be read anew with that.
  lifted_states read() {
    for (const json spec : module_["signature"]["input_specs"])
      read_input(spec.choice());
    reader_.read_nodes(module_["graph"], names_);
    read_outputs();
    if (lifted_states found = written_constants(); !found.empty())
      return found;
    for (const outside_tensor& outside : writable_)
      if (reader_.tensors().was_written(outside.id))
        publish(outside);
    finish(graph_);
    for (const size_condition& guard : sizes_.guards())
      tensor::add_guard(graph_, guard);
    for (const graft::detail::kept_axis& axis : sizes_.kept_axes())
      tensor::detail::add_kept_axis(graph_, axis);
    return {};
  }

private:
  /// A tensor that outlives the call.
  struct outside_tensor {
    std::string_view kind;
    std::string name;
    tensor_id id;
    /// Where a weight lies in the archive.
    mapped_file bytes{};
    tensor::array data{};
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
      placeholders_.emplace(name, spec["arg"]["name"]);
      if (kind == "buffer")
        buffers_.push_back(name);
      names_.bind(spec["arg"]["name"].string(), scope::weight{[=, this](const auto&... declared) {
                    return open_weight(kind, name, declared...);
                  }});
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

  /// A tensor within a subclass is named like `layer.weight.scale`.
  tensor_id open_weight(std::string_view kind, std::string_view stored_name, const inner_path& path,
                        const tensor_type& declared, std::optional<json> meta) {
    const auto lifted = lifted_.find(stored_name);
    std::string name(lifted == lifted_.end() ? stored_name : lifted->second);
    for (const std::string_view attribute : path)
      name += message('.', attribute);
    if (const auto known = opened_.find(name); known != opened_.end())
      return known->second;
    stored_tensor stored;
    try {
      const std::optional<stored_tensor> found = stored_weight(stored_name, path);
      if (!found || !meta)
        fail("the archive does not hold it");
      stored = *found;
      check_type(type_of(array_of(stored)), declared, sizes_);
    } catch (const error& cause) {
      fail("the weight ", name, ": ", cause.what());
    }
    const bool is_constant = kind == "tensor_constant" && lifted == lifted_.end();
    const tensor::array data = array_of(stored);
    const tensor::state_op state =
        is_constant ? tensor::state_op{name, {}} : shared_state(name, data);
    const value contents =
        is_constant ? tensor::make_constant(graph_, data).id() : graph_.add(state);
    writable_.push_back({is_constant ? kind : "state", state.name,
                         reader_.tensors().fresh(contents, *meta), stored.window(), data});
    return opened_[name] = writable_.back().id;
  }

  /// Buffers that are not persistent lie with the constants.
  std::optional<stored_tensor> stored_weight(std::string_view name, const inner_path& path = {}) {
    const std::optional<stored_tensor> stored = weights_.find(name, path);
    return stored ? stored : constants_.find(name, path);
  }

  /// Methods share a state of one name, unless their contents show them to be different tensors.
  tensor::state_op shared_state(const std::string& name, const tensor::array& data) {
    const auto [entry, fresh] = states_.emplace(name, data);
    if (fresh || same_contents(entry->second, data))
      return {name, entry->second};
    return {message(name_, ':', name), data};
  }

  static bool is_same_view(const tensor::array& a, const tensor::array& b) {
    return a.data() == b.data() && type_of(a) == type_of(b) && a.strides() == b.strides();
  }

  /// The constants that the model writes to, under their own or another name.
  lifted_states written_constants() {
    lifted_states found;
    for (const outside_tensor& written : writable_)
      if (written.kind != "user_input" && reader_.tensors().was_written(written.id))
        for (const outside_tensor& other : writable_)
          if (other.kind == "tensor_constant" && is_same_view(other.data, written.data))
            found.emplace(other.name, buffer_behind(written));
    return lifted_.empty() ? found : lifted_states{};
  }

  /// The name of the buffer that a tensor is, or else its own. A persistent buffer is saved apart
  /// from its constant, so only its contents can tell.
  std::string buffer_behind(const outside_tensor& written) {
    std::vector<std::string_view> alike;
    for (const std::string_view buffer : buffers_) {
      const std::optional<stored_tensor> stored = stored_weight(buffer);
      if (stored && is_same_view(array_of(*stored), written.data))
        return std::string(buffer);
      if (stored && weights_.find(buffer) && same_contents(array_of(*stored), written.data))
        alike.push_back(buffer);
    }
    for (const std::string_view buffer : alike)
      if (opened_.contains(buffer))
        fail("the model writes to the constant ", written.name,
             ", and the archive does not say whether that is the buffer ", buffer,
             "; export with strict=True, or register the buffer with persistent=False");
    const auto is_rival = [&](const outside_tensor& other) {
      return other.kind == "tensor_constant" && !is_same_view(other.data, written.data) &&
             same_contents(other.data, written.data);
    };
    if (alike.size() == 1 && std::ranges::none_of(writable_, is_rival))
      return std::string(alike.front());
    return std::ranges::find_if(
               writable_,
               [&](const outside_tensor& other) { return is_same_view(other.data, written.data); })
        ->name;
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
    for (const outside_tensor& other : writable_)
      if (&other != &written && overlap(written.bytes.bytes(), other.bytes.bytes()))
        fail("the model writes to ", written.name, ", which shares its memory with ", other.name);
    const value contents = reader_.tensors().read(written.id);
    if (written.kind == "tensor_constant")
      fail("the model writes to the constant ", written.name, "; register it as a buffer");
    if (written.kind != "user_input" && graph_.type_of(contents) != type_of(written.data))
      fail("the model resizes ", written.name, ", which keeps its type between runs");
    if (written.kind == "user_input")
      graph_.output(written.name + "_after", contents);
    else
      graph_.add(tensor::set_state_op{written.name}, contents);
  }

  std::string name_;
  state_table& states_;
  lifted_states lifted_;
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
  std::vector<std::string_view> buffers_;
  std::map<std::string, tensor_id, std::less<>> opened_;
  std::vector<outside_tensor> writable_;
};

}
