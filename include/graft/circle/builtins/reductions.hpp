// The built-in operators that combine or rank along axes, and the tensor operators that they are.
#pragma once
#include <graft/circle/builtins/operator.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline constexpr options_table reducer{27, option::keep_dims};

template <bool Smallest> expr argmax_semantics(const invocation& call) {
  return call[0].apply(argmax_op{call.number(1), Smallest}).cast(call.result);
}

} // namespace detail

namespace builtins {

using detail::define, detail::invocation, detail::reducer, tensor::reduction;

// clang-format off
/// Each is the word by which patterns name the built-in operator of that name.
/// @{
inline constexpr define<builtin::sum> sum("SUM", 2, reducer, reduction::sum);
inline constexpr auto mean =
    define<builtin::mean>("MEAN", 2, reducer, reduction::mean).since(2, dtype::int8);
inline constexpr define<builtin::reduce_max> reduce_max("REDUCE_MAX", 2, reducer, reduction::max);
inline constexpr define<builtin::reduce_min> reduce_min("REDUCE_MIN", 2, reducer, reduction::min);
inline constexpr define<builtin::reduce_prod> reduce_prod("REDUCE_PROD", 2, reducer,
    reduction::prod);
inline constexpr auto reduce_all =
    define<builtin::reduce_all>("REDUCE_ALL", 2, reducer, reduction::min).on_booleans();
inline constexpr auto reduce_any =
    define<builtin::reduce_any>("REDUCE_ANY", 2, reducer, reduction::max).on_booleans();
inline constexpr define<builtin::arg_max> arg_max("ARG_MAX", 2, {40, option::output_type},
    detail::argmax_semantics<false>);
inline constexpr define<builtin::arg_min> arg_min("ARG_MIN", 2, {57, option::output_type},
    detail::argmax_semantics<true>);
inline constexpr define<builtin::topk_v2> topk_v2("TOPK_V2", 2, {34}, [](const invocation& call) {
  return call[0].apply(tensor::top_k_op{call.last_axis(), call.number(1), false});
});
inline constexpr define<builtin::cumsum> cumsum("CUMSUM", 2, {102}, [](const invocation& call) {
  return call[0].apply(tensor::scan_op{reduction::sum, call.number(1)});
});
inline constexpr define<builtin::softmax> softmax("SOFTMAX", 1, {9, option::beta},
    [](const invocation& call) {
  return (call[0] * call.options[option::beta]).apply(tensor::softmax_op{call.last_axis(), false});
});
inline constexpr define<builtin::log_softmax> log_softmax("LOG_SOFTMAX", 1, {36},
    [](const invocation& call) { return call[0].apply(tensor::log_softmax_op{call.last_axis()}); });
/// @}
// clang-format on

} // namespace builtins

namespace detail {

inline constexpr auto reduction_family =
    family(builtins::sum, builtins::mean, builtins::reduce_max, builtins::reduce_min,
           builtins::reduce_prod, builtins::reduce_all, builtins::reduce_any, builtins::arg_max,
           builtins::arg_min, builtins::topk_v2, builtins::cumsum, builtins::softmax,
           builtins::log_softmax);

inline selection select(const reduce_op& op, const tensor_type& x) {
  return instruction{*builtin_for(op.kind, x.element),
                     {option::keep_dims(op.keep_dims)},
                     {{to_dimensions(op.axes)}}};
}

inline selection select(const argmax_op& op, const tensor_type&) {
  return instruction{op.smallest ? builtin::arg_min : builtin::arg_max,
                     {option::output_type(code_of(dtype::int64))},
                     {scalar_operand(op.axis)}};
}

inline selection select(const top_k_op& op, const tensor_type& x) {
  return when(op.axis == x.rank() - 1 && !op.smallest,
              {builtin::topk_v2, {}, {scalar_operand(op.k)}});
}

inline selection select(const scan_op& op, const tensor_type&) {
  return when(op.kind == reduction::sum, {builtin::cumsum, {}, {scalar_operand(op.axis)}});
}

inline selection select(const softmax_op& op, const tensor_type& x) {
  return when(op.axis == x.rank() - 1 && !op.safe, {builtin::softmax, {option::beta(1)}});
}

inline selection select(const log_softmax_op& op, const tensor_type& x) {
  return when(op.axis == x.rank() - 1, {builtin::log_softmax});
}

} // namespace detail
}
