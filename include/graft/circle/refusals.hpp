// What in a lowered module a runtime would not run, or would run wrongly.
#pragma once
#include <graft/circle/emitter.hpp>
#include <graft/circle/shared_outputs.hpp>

namespace graft::inline v0::circle::detail {

using refusal = std::optional<std::string>;

inline refusal refusal_of(const capabilities& runtime, const tensor_type& type) {
  if (!runtime.interface.has(type.element))
    return message(runtime.name, " has no ", type.element, " tensors");
  if (type.rank() > runtime.rank)
    return message(runtime.name, " takes at most ", int{runtime.rank}, " axes, but this is ", type);
  for (const size_expr& size : type.shape)
    if (size.range().low > highest_integer(dtype::int32))
      return message("an axis of ", type, " is longer than the file can say");
  return std::nullopt;
}

/// A weight is only read, so it may have more bytes than any other tensor.
inline refusal refusal_of_size(const capabilities& runtime, const tensor_type& type,
                               bool is_weight) {
  const auto width = static_cast<std::int64_t>(is_weight ? 1 : size_of(type.element));
  if (type.count().range().low < byte_limit / width)
    return std::nullopt;
  return message(runtime.name, " takes no tensor of 2^31 ", is_weight ? "elements" : "bytes",
                 ", but this needs ", type, "; run the model on smaller parts of its input");
}

inline constexpr std::size_t most_operands = 65535;

inline refusal refusal_of(const capabilities& runtime, const builtin_op& op, const tensor_graph& g,
                          node_id n) {
  const tensor_type& x = g.type_of(g.operand(n, record_of(op.code)->data_operand));
  if (op.code != builtin::reshape && (x.count() == 0 || op.results[0].count() == 0))
    return message(runtime.name, " misreads a tensor without elements; pin the sizes to remove it");
  // The pools have wider fields for theirs.
  for (const auto& step : {option::depth_multiplier, option::dilation_h, option::dilation_w,
                           option::stride_h, option::stride_w})
    if (op.options[step] > runtime.longest_step && !op.has_option(option::filter_width.name))
      return message(runtime.name, " takes no ", step.name, " over ", runtime.longest_step);
  if (g.operand_count(n) > most_operands)
    return message(runtime.name, " joins at most ", most_operands, " tensors at once");
  const bool runs = op.grids.empty()
                        ? runtime.runs(op.code, x.element, x.shape.size())
                        : runtime.runs_quantized(
                              op.code, is_floating(x.element) ? op.results[0].element : x.element);
  return runs ? refusal() : message(runtime.name, " has no ", op.code, " for ", x);
}

inline refusal refusal_of(const capabilities& runtime, custom_encoder encode_custom,
                          const tensor_graph& g, node_id n) {
  const tensor_operation& op = g.op(n);
  const auto buffer_refusal = [](const auto& m) {
    return message("the file cannot keep the buffer '", m[captures::outer].name,
                   "' between runs; --state-as-io makes it an input and an output");
  };
  if (const auto m = match_at(g, {n, 0}, state[captures::outer]()))
    return buffer_refusal(*m);
  if (const auto m = match_at(g, {n, 0}, set_state[captures::outer](any)))
    return buffer_refusal(*m);
  const bool is_output = op.is<output_op>();
  const bool is_weight = constant_of(g, {n, 0}) != nullptr;
  for (const value v : is_output ? g.operands(n) : g.results(n))
    if (refusal cause = refusal_of(runtime, g.type_of(v)))
      return cause;
  for (const value v : g.results(n))
    if (refusal cause = refusal_of_size(runtime, g.type_of(v), is_weight))
      return cause;
  if (is_output && is_shared_output(runtime, g, g.operand(n, 0)))
    return "it has no tensor of its own; run isolate-outputs last";
  if (const auto* lowered = builtin_at(g, n))
    return refusal_of(runtime, *lowered, g, n);
  if (g.is_input_or_output(n) || is_weight || op.is<cond_op>() || encode_custom(op))
    return std::nullopt;
  const bool has_operand = g.operand_count(n) > 0 && g.operand(n, 0);
  if (has_operand && refusal_of(runtime, g.type_of(g.operand(n, 0))))
    return refusal_of(runtime, g.type_of(g.operand(n, 0)));
  return message(runtime.name, " cannot compute ", op.name(),
                 has_operand ? message(" of ", g.type_of(g.operand(n, 0))) : "");
}

inline std::string place_of(const tensor_graph& g, node_id n) {
  if (const auto* input = g.get_if<input_op<domain>>(n))
    return "input " + input->name;
  if (const auto* output = g.get_if<output_op>(n))
    return "output " + output->name;
  const auto* op = builtin_at(g, n);
  const std::string name = op ? message(op->code) : std::string(g.op(n).name());
  return g.origin_of(n).empty() ? name : message(name, " at ", g.origin_of(n));
}

/// Fails with every cause at once, each at the first place where it arises.
inline void refuse_unless_runnable(const tensor_module& m, const capabilities& runtime,
                                   custom_encoder encode_custom) {
  for (const auto& entry : m.functions)
    tensor::detail::refuse_kept_axes(entry.second, runtime.name);
  std::string lines;
  std::set<std::string> seen;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (const refusal cause = refusal_of(runtime, encode_custom, g, n);
          cause && seen.insert(*cause).second)
        lines += "\n  " + escaped(message(place_of(g, n), ": ", *cause));
  if (!lines.empty())
    fail("the model cannot be written for ", runtime.name, ':', lines);
}

}
