// Lays a lowered module out as the tables of a file. It rewrites nothing.
#pragma once
#include <graft/circle/declared_sizes.hpp>
#include <graft/circle/profiles/capabilities.hpp>
#include <graft/circle/size_conditions.hpp>
#include <graft/passes/methods.hpp>

namespace graft::inline v0::circle::detail {

/// Empty for an operator that is not the consumer's own.
using custom_encoder = std::optional<operator_entry> (*)(const tensor_operation&);

inline bool is_weight(const tensor_graph& g, value v) {
  return constant_of(g, v) != nullptr || packed_at(g, v) != nullptr;
}

/// What the subgraphs of one file share.
struct file_layout {
  const capabilities& runtime;
  custom_encoder encode_custom;
  /// The number of each function's subgraph.
  std::map<std::string, std::size_t> subgraphs{};
  /// The functions that a WHILE calls.
  std::set<std::string> loop_tests{}, loop_bodies{};
  model file{};
  std::multimap<std::uint64_t, std::pair<lazy_array, std::uint32_t>> buffers{};

  /// Equal constants share a buffer.
  std::uint32_t buffer_of(const lazy_array& data) {
    for (auto [seen, end] = buffers.equal_range(data.hash()); seen != end; ++seen)
      if (seen->second.first == data)
        return seen->second.second;
    const auto index = static_cast<std::uint32_t>(file.buffers.size());
    file.buffers.push_back({data.byte_count(), [data](const byte_sink& out) {
                              out(data.get().contiguous().bytes());
                            }});
    buffers.emplace(data.hash(), std::pair(data, index));
    return index;
  }
};

inline operator_entry entry_for(builtin code, const option_list& options) {
  const options_table& table = record_of(code)->options;
  operator_entry entry{.code = code, .options_tag = table.tag};
  for (const option_slot& slot : table.slots())
    entry.options.push_back({slot, options.real(slot.name)});
  return entry;
}

class subgraph_emitter {
public:
  /// In all but the first subgraph, the names of tensors start with the function's, since tools
  /// want no name twice in a file.
  subgraph_emitter(file_layout& layout, const std::string& function, const tensor_graph& g,
                   const size_bindings& sizes)
      : layout_(layout), graph_(g), sizes_(sizes),
        prefix_(layout.file.subgraphs.empty() ? "" : function + '/'),
        signs_ports_(!layout.loop_tests.contains(function) &&
                     !layout.loop_bodies.contains(function)) {}

  subgraph_entry emit() && {
    const values inputs = graph_.inputs();
    const values outputs = graph_.outputs();
    for (std::size_t i = 0; i < inputs.size(); ++i)
      entry_.inputs.push_back({graph_.input_name(i), declare(inputs[i], graph_.input_name(i),
                                                             quantization_of_readers(inputs[i]))});
    const std::vector<std::string> names = output_names();
    for (std::size_t i = 0; i < outputs.size(); ++i)
      output_names_.emplace(outputs[i], names[i]);
    for (const node_id n : graph_.schedule())
      if (!graph_.is_input_or_output(n) && !is_weight(graph_, {n, 0}))
        emit(n);
    for (std::size_t i = 0; i < outputs.size(); ++i)
      entry_.outputs.push_back({names[i], tensor_of(outputs[i], {}, "output")});
    return std::move(entry_);
  }

private:
  /// An output that has the name of an input, as state does, gets `_1` after it whatever else is so
  /// called: a signature keeps its outputs apart from its inputs.
  std::vector<std::string> output_names() const {
    std::vector<std::string> names;
    for (std::size_t i = 0, count = graph_.outputs().size(); i < count; ++i) {
      std::string name =
          graph_.output_name(i).empty() ? message("output_", i) : graph_.output_name(i);
      name += std::ranges::count(entry_.inputs, name, &port_entry::name) > 0 ? "_1" : "";
      names.push_back(name);
      for (int repeat = 1; std::ranges::count(names, names.back()) > 1; ++repeat)
        names.back() = message(name, '_', repeat);
    }
    return names;
  }

  /// For an input or the result of a branch, which has no quantisation of its own.
  grid quantization_of_readers(value v) const {
    for (const node_id user : graph_.users(v))
      if (const auto* op = builtin_at(graph_, user))
        for (std::size_t i = 0; i < graph_.operand_count(user); ++i)
          if (graph_.operand(user, i) == v && op->operand_grid(i))
            return op->operand_grid(i);
    return {};
  }

  std::string unique(const std::string& name) {
    std::string candidate = name;
    for (int& count = repeats_[name]; !names_.insert(candidate).second;)
      candidate = message(name, '_', ++count);
    return candidate;
  }

  std::int32_t declare(value v, const std::string& name, grid parameters) {
    const tensor_type& type = graph_.type_of(v);
    tensor_entry tensor{unique(prefix_ + name), type.element, {}};
    const bool has_signature =
        !type.is_static() &&
        (layout_.runtime.signs_every_tensor || (signs_ports_ && graph_.is_input_or_output(v)));
    for (const size_expr& size : type.shape) {
      const bool is_read = layout_.runtime.reads_declared_sizes || size.is_static();
      tensor.shape.push_back(static_cast<std::int32_t>(is_read ? value_of(size, sizes_) : 1));
      if (has_signature)
        tensor.signature.push_back(static_cast<std::int32_t>(size.known().value_or(-1)));
    }
    tensor.quantization = std::move(parameters);
    if (const lazy_array* data = constant_of(graph_, v))
      tensor.buffer = layout_.buffer_of(*data);
    if (const packed_op* weights = packed_at(graph_, v))
      describe(*weights, tensor);
    entry_.tensors.push_back(std::move(tensor));
    return tensors_.emplace(v, static_cast<std::int32_t>(entry_.tensors.size() - 1))->second;
  }

  void describe(const packed_op& weights, tensor_entry& entry) {
    entry.packed_type = code_of(weights.encoding);
    entry.buffer = layout_.buffer_of(stored_bytes(weights));
    entry.quantization = grid_of(weights);
    if (weights.encoding != weight_encoding::int4 || entry.quantization)
      return;
    const lazy_array scales = tensor::detail::moved_codes(
        weights.scales, [](const expr& floats) { return floats.cast(dtype::float16); });
    entry.block_size = static_cast<std::int32_t>(weights.block[1]);
    entry.block_scales = static_cast<std::int32_t>(entry_.tensors.size());
    entry_.tensors.push_back({.name = unique(entry.name + "/scales"),
                              .type = dtype::float16,
                              .shape = {entry.shape[0], entry.shape[1] / entry.block_size},
                              .buffer = layout_.buffer_of(scales)});
  }

  /// A constant is declared when it is first read, once for each quantisation that it is read with.
  std::int32_t tensor_of(value v, const grid& parameters, const std::string& name) {
    const bool is_constant = constant_of(graph_, v) != nullptr;
    for (auto [seen, end] = tensors_.equal_range(v); seen != end; ++seen)
      if (entry_.tensors[seen->second].quantization == parameters || (!parameters && !is_constant))
        return seen->second;
    if (!is_weight(graph_, v))
      fail("the result of ", graph_.where(v), " is read with two different quantisations");
    return declare(v, name, parameters);
  }

  operator_entry encode(node_id n) const {
    if (const auto* op = builtin_at(graph_, n)) {
      operator_entry entry = entry_for(op->code, op->options);
      if (layout_.runtime.versions_operators)
        entry.version = version_of(graph_, n);
      return entry;
    }
    if (const auto* branch = graph_.get_if<cond_op>(n))
      return entry_for(builtin::if_then_else,
                       {option::then_subgraph_index(layout_.subgraphs.at(branch->on_true.name)),
                        option::else_subgraph_index(layout_.subgraphs.at(branch->on_false.name))});
    if (const auto* loop = graph_.get_if<while_loop_op>(n))
      return entry_for(builtin::while_loop,
                       {option::cond_subgraph_index(layout_.subgraphs.at(loop->test.name)),
                        option::body_subgraph_index(layout_.subgraphs.at(loop->body.name))});
    return *layout_.encode_custom(graph_.op(n));
  }

  /// A WHILE has a result for each operand. Nothing reads those that it does not carry.
  void add_unread_results(operator_entry& loop, const std::string& name) {
    for (std::size_t i = loop.outputs.size(); i < loop.inputs.size(); ++i) {
      tensor_entry same = entry_.tensors[loop.inputs[i]];
      same.name = unique(prefix_ + name);
      same.buffer = 0;
      if (!layout_.runtime.signs_every_tensor)
        same.signature.clear();
      loop.outputs.push_back(static_cast<std::int32_t>(entry_.tensors.size()));
      entry_.tensors.push_back(std::move(same));
    }
  }

  /// Tensors are named like `layer1.0.conv1/CONV_2D`, and constants after their reader.
  void emit(node_id n) {
    operator_entry entry = encode(n);
    const std::string& path = graph_.origin_of(n).module_path;
    const std::string name =
        message(path, path.empty() ? "" : "/",
                entry.custom_code.empty() ? message(entry.code) : entry.custom_code);
    const auto* op = builtin_at(graph_, n);
    for (std::size_t i = 0; i < graph_.operand_count(n); ++i) {
      const value v = graph_.operand(n, i);
      entry.inputs.push_back(
          v ? tensor_of(v, op ? op->operand_grid(i) : grid{}, message(name, "/operand", i)) : -1);
    }
    if (entry.code == builtin::fully_connected)
      entry.inputs.resize(3, -1);
    // ONE wants an operand beside the condition, so a branch that needs none is given that.
    if (entry.code == builtin::if_then_else && entry.inputs.size() == 1)
      entry.inputs.push_back(entry.inputs[0]);
    for (const value v : graph_.results(n)) {
      const auto output = output_names_.find(v);
      entry.outputs.push_back(declare(v, output == output_names_.end() ? name : output->second,
                                      op ? op->result_grid() : quantization_of_readers(v)));
    }
    if (entry.code == builtin::while_loop)
      add_unread_results(entry, name);
    entry_.operators.push_back(std::move(entry));
  }

  file_layout& layout_;
  const tensor_graph& graph_;
  const size_bindings& sizes_;
  std::string prefix_;
  /// Not within a loop, where onert would lose the sizes that it is passed.
  bool signs_ports_;
  subgraph_entry entry_;
  std::multimap<value, std::int32_t> tensors_;
  std::map<value, std::string> output_names_;
  std::set<std::string> names_;
  std::map<std::string, int> repeats_;
};

inline void note_loops(const tensor_module& m, file_layout& layout) {
  for (const auto& [name, g] : m.functions)
    for (const auto loop :
         matches(g, tensor::words::while_loop[captures::outer](many(captures::xs)))) {
      layout.loop_tests.insert(loop[captures::outer].test.name);
      layout.loop_bodies.insert(loop[captures::outer].body.name);
    }
}

/// The schema has no place for the names, ranges and guards of dynamic sizes, so they are metadata.
inline void note_sizes(const std::string& method, const tensor_graph& g, file_layout& layout) {
  const std::string conditions = to_string(conditions_of(g));
  if (conditions.empty())
    return;
  for (const auto& [kind, text] :
       {std::pair{"sizes", conditions}, {"outputs", output_types_of(g)}}) {
    const std::vector<std::uint8_t> bytes(text.begin(), text.end());
    layout.file.metadata.push_back(
        {metadata_name(kind, method), layout.buffer_of(array::of({std::ssize(bytes)}, bytes))});
  }
}

/// `forward` is the first subgraph, and each method has a signature. No weight is computed yet.
inline model lay_out(const tensor_module& m, const capabilities& runtime,
                     custom_encoder encode_custom) {
  file_layout layout{runtime, encode_custom};
  std::vector<std::string> functions = methods_of(m);
  const std::size_t method_count = functions.size();
  for (std::size_t i = 0; i < method_count; ++i)
    layout.subgraphs.emplace(functions[i], i);
  for (const auto& function : m.functions)
    if (layout.subgraphs.emplace(function.first, functions.size()).second)
      functions.push_back(function.first);
  const std::map<std::string, size_bindings> sizes = declared_sizes(m);
  note_loops(m, layout);
  for (const std::string& name : functions) {
    subgraph_entry entry = subgraph_emitter(layout, name, m.function(name), sizes.at(name)).emit();
    entry.name = name;
    // LiteRT does not copy an input that a body gives back as it is.
    while (layout.loop_bodies.contains(name) && entry.outputs.size() < entry.inputs.size())
      entry.outputs.push_back(entry.inputs[entry.outputs.size()]);
    if (layout.file.subgraphs.size() < method_count)
      entry.signature_keys.push_back(name);
    if (const std::string alias = alias_of(m.function(name));
        !alias.empty() && !m.functions.contains(alias))
      entry.signature_keys.push_back(alias);
    if (layout.file.subgraphs.size() >= method_count && entry.inputs.empty()) {
      entry.inputs.push_back({"condition", static_cast<std::int32_t>(entry.tensors.size())});
      entry.tensors.push_back({name + "/condition", dtype::boolean, {}});
    }
    layout.file.subgraphs.push_back(std::move(entry));
  }
  layout.file.description = message("graft, for ", runtime.name);
  for (const std::string& name : std::span(functions).first(method_count))
    note_sizes(name, m.function(name), layout);
  return std::move(layout.file);
}

}
