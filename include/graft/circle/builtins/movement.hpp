// The built-in operators that move elements, and the tensor operators that they are.
#pragma once
#include <graft/circle/builtins/operator.hpp>

namespace graft::inline v0::circle {
namespace detail {

/// Operand 2 holds lengths for a SLICE, and ends for a STRIDED_SLICE.
template <bool IsStrided> expr slice_semantics(const invocation& call) {
  expr x = call[0];
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t size = x.size(axis).fixed();
    const auto bound = [&](std::size_t i) {
      const std::int64_t position = call.numbers(i).at(axis);
      return std::clamp<std::int64_t>(position < 0 ? position + size : position, 0, size);
    };
    const std::int64_t step = IsStrided ? call.numbers(3).at(axis) : 1;
    x = x.slice(axis, bound(1),
                IsStrided ? max_size(ceil_div(bound(2) - bound(1), step), 0)
                          : call.numbers(2).at(axis),
                step);
  }
  return x;
}

inline expr reshape_semantics(const invocation& call) {
  dimensions shape = call.sizes(1);
  if (const auto open = std::ranges::find(shape, size_expr(-1)); open != shape.end())
    *open = floor_div(call[0].type().count(), -product(shape));
  return call[0].reshape(shape);
}

template <pad_mode Mode> expr pad_semantics(const invocation& call) {
  const double fill = call.maybe(2).is_present() ? call.data(2).item<double>() : 0;
  return call[0].apply(pad_op{call.column(1, 0), call.column(1, 1), Mode, fill});
}

/// A start that would put the update beyond the end is moved back until it fits.
inline expr update_semantics(const invocation& call) {
  const array whole = call.data(0).copy(), update = call.data(1);
  array part = whole;
  for (std::int64_t axis = 0; axis < whole.rank(); ++axis) {
    const std::int64_t latest = whole.size(axis) - update.size(axis);
    const std::int64_t start =
        std::max<std::int64_t>(std::min(call.numbers(2).at(axis), latest), 0);
    part = part.sliced(axis, start, update.size(axis));
  }
  part.assign(update);
  return make_constant(call[0].graph(), whole);
}

/// Each index names a row of zeros, to which a row of operand 1 is added.
inline expr scatter_semantics(const invocation& call) {
  const expr rows = call[0].along(0, call[1].rank()).expand(call[1].shape());
  const expr zeros = call[1].scalar(0).expand(call.sizes(2));
  return zeros.apply(scatter_op{0, reduction::sum}, rows, call[1]);
}

/// Operand 2 is written in order into a vector that is otherwise operand 3.
inline expr dense_semantics(const invocation& call) {
  return call[3].expand(call.sizes(1)).apply(scatter_op{0, {}}, call[0], call[2]);
}

inline expr range_semantics(const invocation& call) {
  const size_expr count = ceil_div(size_expr(call.number(1)) - call.number(0), call.number(2));
  return call[0] + call[2] * make_iota(call[0].graph(), count).cast(call[0].element());
}

inline expr shape_semantics(const invocation& call) {
  return make_constant(call[0].graph(),
                       array::of({call[0].rank()}, fixed_shape(call[0].shape())).to(call.result));
}

} // namespace detail

namespace builtins {

using detail::define, detail::invocation;

// clang-format off
/// Each is the word by which patterns name the built-in operator of that name.
/// @{
inline constexpr auto reshape =
    define<builtin::reshape>("RESHAPE", 2, {}, detail::reshape_semantics).copying();
inline constexpr auto transpose = define<builtin::transpose>("TRANSPOSE", 2, {26},
    [](const invocation& call) { return call[0].permute(call.numbers(1)); })
    .copying().since(2, dtype::int8).since(3, dtype::boolean).since(5, dtype::int16)
    .versioned_by([](const builtin_op& op, std::span<const tensor::tensor_type> operands) {
      return op.results[0].rank() > 5 ? 6 : detail::beyond_four_axes<4>(op, operands);
    });
inline constexpr auto broadcast_to = define<builtin::broadcast_to>("BROADCAST_TO", 2, {104},
    [](const invocation& call) { return call[0].expand(call.sizes(1)); })
    .versioned_by([](const builtin_op&, std::span<const tensor::tensor_type>) { return 2; });
inline constexpr auto concatenation =
    define<builtin::concatenation>("CONCATENATION", 1, {10, option::axis},
    [](const invocation& call) { return make_concat(call.operands, call.options[option::axis]); })
    .since(2, dtype::int8);
inline constexpr auto slice =
    define<builtin::slice>("SLICE", 3, {48}, detail::slice_semantics<false>)
    .copying().since(2, dtype::int8).versioned_by(detail::beyond_four_axes<5>);
inline constexpr auto strided_slice =
    define<builtin::strided_slice>("STRIDED_SLICE", 4, {32}, detail::slice_semantics<true>)
    .copying().since(2, dtype::int8).since(3, dtype::boolean)
    .versioned_by(detail::beyond_four_axes<4>);
inline constexpr auto reverse_v2 = define<builtin::reverse_v2>("REVERSE_V2", 2, {81},
    [](const invocation& call) { return call[0].flip(call.number(1)); }).since(2, dtype::boolean);
inline constexpr auto pad =
    define<builtin::pad>("PAD", 2, {22}, detail::pad_semantics<tensor::pad_mode::constant>)
    .copying().since(2, dtype::int8).since(5, dtype::boolean)
    .versioned_by(detail::beyond_four_axes<4>);
inline constexpr auto padv2 =
    define<builtin::padv2>("PADV2", 3, {43}, detail::pad_semantics<tensor::pad_mode::constant>)
    .since(2, dtype::int8).since(5, dtype::boolean).versioned_by(detail::beyond_four_axes<4>);
inline constexpr define<builtin::mirror_pad> mirror_pad("MIRROR_PAD", 2, {77, option::mode},
    detail::pad_semantics<tensor::pad_mode::reflect>);
inline constexpr auto gather = define<builtin::gather>("GATHER", 2, {23, option::axis},
    [](const invocation& call) { return call[0].take(call.options[option::axis], call[1]); })
    .copying().since(2, dtype::int8).since(3, dtype::boolean);
inline constexpr auto embedding_lookup = define<builtin::embedding_lookup>("EMBEDDING_LOOKUP", 2, {},
    [](const invocation& call) { return call[1].take(0, call[0]); }).with_data_in(1);
inline constexpr define<builtin::dynamic_update_slice> dynamic_update_slice("DYNAMIC_UPDATE_SLICE",
    3, {117}, detail::update_semantics);
inline constexpr auto scatter_nd =
    define<builtin::scatter_nd>("SCATTER_ND", 3, {97}, detail::scatter_semantics).with_data_in(1);
inline constexpr auto sparse_to_dense =
    define<builtin::sparse_to_dense>("SPARSE_TO_DENSE", 4, {37}, detail::dense_semantics)
    .with_data_in(2);
inline constexpr define<builtin::range> range("RANGE", 3, {73}, detail::range_semantics);
inline constexpr define<builtin::shape> shape("SHAPE", 1, {55, option::out_type},
    detail::shape_semantics);
/// @}
// clang-format on

} // namespace builtins

namespace detail {

inline constexpr auto movement_family =
    family(builtins::reshape, builtins::transpose, builtins::broadcast_to, builtins::concatenation,
           builtins::slice, builtins::strided_slice, builtins::reverse_v2, builtins::pad,
           builtins::padv2, builtins::mirror_pad, builtins::gather, builtins::embedding_lookup,
           builtins::dynamic_update_slice, builtins::scatter_nd, builtins::sparse_to_dense,
           builtins::range, builtins::shape);

inline selection select(const reshape_op& op, const tensor_type&) {
  return instruction{builtin::reshape, {}, {{reshape_target(op.shape)}}};
}

inline selection select(const permute_op& op, const tensor_type&) {
  return instruction{builtin::transpose, {}, {{to_dimensions(op.axes)}}};
}

inline selection select(const expand_op& op, const tensor_type&) {
  return instruction{builtin::broadcast_to, {}, {{op.shape}}};
}

inline selection select(const concat_op& op, const tensor_type&) {
  return instruction{builtin::concatenation, {option::axis(op.axis)}};
}

inline selection select(const take_op& op, const tensor_type&) {
  return instruction{builtin::gather, {option::axis(op.axis)}};
}

inline constexpr std::int64_t open_end = highest_integer(dtype::int32);

/// Its bounds are constants, which may count from the end of the axis.
inline selection select_strided_slice(const slice_op& op, const tensor_type& x) {
  const size_expr& size = x.size(op.axis);
  const size_expr begin = op.start.is_static() ? op.start : op.start - size;
  size_expr end = op.start + (op.length - 1) * op.step + 1;
  if (!end.is_static())
    end = op.step > 0 && op.length == ceil_div(size - op.start, op.step) ? open_end : end - size;
  dimensions ends;
  for (const size_expr& extent : x.shape)
    ends.push_back(extent.known().value_or(open_end));
  return when(op.step > 0 && begin.is_static() && end.is_static(),
              {builtin::strided_slice,
               {},
               {{replaced(dimensions(x.rank()), op.axis, begin)},
                {replaced(ends, op.axis, end)},
                {replaced(dimensions(x.rank(), 1), op.axis, op.step)}}});
}

inline selection select(const slice_op& op, const tensor_type& x) {
  if (op.step == -1 && op.length == x.size(op.axis))
    return instruction{builtin::reverse_v2, {}, {{dimensions{op.axis}}}};
  // onert works out the extents of a STRIDED_SLICE in float32.
  const auto is_long = [](const size_expr& size) { return size.range().low > 1 << 24; };
  if (selection strided = select_strided_slice(op, x);
      strided && std::ranges::none_of(x.shape, is_long))
    return strided;
  return when(op.step == 1, {builtin::slice,
                             {},
                             {{replaced(dimensions(x.rank()), op.axis, op.start)},
                              {replaced(x.shape, op.axis, op.length)}}});
}

inline selection select(const pad_op& op, const tensor_type& x) {
  size_operand amounts{{}, dimensions{x.rank(), 2}};
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    amounts.sizes.insert(amounts.sizes.end(), {op.before[axis], op.after[axis]});
  if (op.mode != pad_mode::constant)
    return when(op.mode == pad_mode::reflect, {builtin::mirror_pad, {}, {amounts}});
  return op.fill == 0 ? instruction{builtin::pad, {}, {amounts}}
                      : instruction{builtin::padv2, {}, {amounts}, op.fill};
}

} // namespace detail
}
