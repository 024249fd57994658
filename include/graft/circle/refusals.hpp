// What in a lowered module a runtime would not run, or would run wrongly.
#pragma once
#include <graft/circle/emitter.hpp>
#include <graft/circle/shared_outputs.hpp>
#include <graft/support/causes.hpp>

namespace graft::inline v0::circle::detail {

using refusal = std::optional<std::string>;

inline refusal refusal_of(const capabilities& runtime, const tensor_type& type) {
  if (!runtime.interface.has(type.element))
    return message(runtime.name, " has no ", type.element, " tensors; use ",
                   is_floating(type.element) ? "float32" : "int32", " there");
  if (type.rank() > runtime.rank)
    return message(runtime.name, " takes at most ", int{runtime.rank}, " axes, but this is ", type,
                   "; merge some of them");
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
  if (op.code == builtin::dequantize && packed_at(g, g.operand(n, 0)) != nullptr)
    return std::nullopt;
  const bool runs = op.grids.empty()
                        ? runtime.runs(op.code, x.element, x.shape.size())
                        : runtime.runs_quantized(
                              op.code, is_floating(x.element) ? op.results[0].element : x.element);
  return runs ? refusal()
              : message(runtime.name, " has no ", op.code, " for ", x,
                        "; use another dtype or fewer axes there, or compile to another format");
}

inline bool reads_packed(const capabilities& runtime, const builtin_op& op, std::size_t operand,
                         const packed_op& weights) {
  if (is_ggml(weights.encoding))
    return runtime.weights.ggml &&
           op.code == (operand == 0 ? builtin::gather : builtin::fully_connected);
  if (operand == 0)
    return op.code == builtin::dequantize || op.code == builtin::gather;
  return operand == 1 &&
         (op.code == builtin::fully_connected || op.code == builtin::conv_2d ||
          op.code == builtin::depthwise_conv_2d || op.code == builtin::embedding_lookup);
}

inline refusal refusal_of_loop(const capabilities& runtime, const tensor_graph& g, node_id n) {
  for (const value v : g.operands(n))
    if (g.type_of(v).count() == 0)
      return message(runtime.name, " misreads a tensor without elements; keep it out of the loop");
  return std::nullopt;
}

/// The buffer that `n` reads or writes, if any.
inline std::string buffer_at(const tensor_graph& g, node_id n) {
  if (const auto m = match_at(g, {n, 0}, state[captures::outer]()))
    return (*m)[captures::outer].name;
  const auto m = match_at(g, {n, 0}, set_state[captures::outer](any));
  return m ? (*m)[captures::outer].name : "";
}

inline refusal refusal_of(const capabilities& runtime, custom_encoder encode_custom,
                          const tensor_graph& g, node_id n) {
  const tensor_operation& op = g.op(n);
  if (!buffer_at(g, n).empty())
    return std::nullopt;
  const auto* lowered = builtin_at(g, n);
  for (std::size_t i = 0; i < g.operand_count(n); ++i)
    if (const packed_op* weights = packed_at(g, g.operand(n, i));
        weights != nullptr && !(lowered != nullptr && reads_packed(runtime, *lowered, i, *weights)))
      return message(runtime.name, " cannot read packed weights here");
  const bool is_output = op.is<output_op>();
  const bool is_stored = is_weight(g, {n, 0});
  for (const value v : is_output ? g.operands(n) : g.results(n))
    if (refusal cause = refusal_of(runtime, g.type_of(v)))
      return cause;
  for (const value v : g.results(n))
    if (refusal cause = refusal_of_size(runtime, g.type_of(v), is_stored))
      return cause;
  if (is_output && is_shared_output(runtime, g, g.operand(n, 0)))
    return "it has no tensor of its own; run isolate-outputs last";
  if (lowered != nullptr)
    return refusal_of(runtime, *lowered, g, n);
  if (op.is<while_loop_op>())
    return refusal_of_loop(runtime, g, n);
  if (g.is_input_or_output(n) || is_stored || op.is<cond_op>() || encode_custom(op))
    return std::nullopt;
  const bool has_operand = g.operand_count(n) > 0 && g.operand(n, 0);
  if (has_operand && refusal_of(runtime, g.type_of(g.operand(n, 0))))
    return refusal_of(runtime, g.type_of(g.operand(n, 0)));
  return message(runtime.name, " cannot compute ", op.name(),
                 has_operand ? message(" of ", g.type_of(g.operand(n, 0))) : "",
                 "; compute it in float32, or compile to another format");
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

/// One line for them all, since a language model has dozens.
inline std::string refusal_of_buffers(const tensor_module& m) {
  std::set<std::string> buffers;
  std::string first;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (const std::string buffer = buffer_at(g, n);
          !buffer.empty() && buffers.insert(buffer).second && first.empty())
        first = message(place_of(g, n), ": the file cannot keep the buffer '", buffer, "'");
  if (buffers.empty())
    return {};
  const bool is_one = buffers.size() == 1;
  return "\n  " +
         escaped(message(first, is_one ? "" : message(" and ", buffers.size() - 1, " more"),
                         " between runs; --state-as-io makes ", is_one ? "it" : "each",
                         " an input and an output"));
}

/// Causes that differ only in a shape are of one kind.
inline std::string without_shape(const std::string& cause) {
  const std::size_t end = cause.rfind(']');
  return end == cause.npos ? cause : cause.substr(0, cause.find('[')) + cause.substr(end);
}

/// Fails with every cause at once, each with the first place where it arises and a count.
inline void refuse_unless_runnable(const tensor_module& m, const capabilities& runtime,
                                   custom_encoder encode_custom) {
  for (const auto& entry : m.functions)
    tensor::detail::refuse_kept_axes(entry.second, runtime.name);
  graft::detail::cause_list causes;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (const refusal cause = refusal_of(runtime, encode_custom, g, n))
        causes.add(without_shape(*cause), place_of(g, n), *cause);
  if (const std::string lines = refusal_of_buffers(m) + causes.lines(); !lines.empty())
    fail("the model cannot be written for ", runtime.name, ':', lines);
}

}
