// Operators that read or write at computed positions. An index outside 0..size-1 is an error.
#pragma once
#include <graft/tensor/kernels/lines.hpp>
#include <graft/tensor/layer_interfaces.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline void check_indices(const tensor_type& indices, const tensor_type& x, std::int64_t axis) {
  if (!is_integer(indices.element))
    fail("the indices must be integers, but are ", indices);
  if (x.size(axis) == 0 && provably(indices.count() > 0))
    fail("every index is out of range for axis ", axis, " of ", x);
}

} // namespace detail

/// The indices, of any rank, take the place of `axis`: an embedding, or `index_select`.
struct take_op {
  static constexpr op_signature signature{.name = "take", .operands = 2, .pure = true};
  using traits = list<interfaces::axes, interfaces::precision, detail::weighted>;
  BOOST_HANA_DEFINE_STRUCT(take_op, (std::int64_t, axis));

  tensor_type infer(const tensor_type& x, const tensor_type& indices) const {
    detail::check_indices(indices, x, axis);
    return x.with(spliced(x.shape, axis, 1, indices.shape));
  }
  array evaluate(const array& x, const array& indices) const {
    return detail::take_along(x, axis, indices);
  }
  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }
  static interfaces::numerics implement(interfaces::precision) {
    return {interfaces::numerics::selects, 1};
  }
  detail::weight_use implement(detail::weighted, std::size_t, std::int64_t rank) const {
    return {axis == 0 && rank == 2 ? detail::weight_role::table : detail::weight_role::other};
  }
};

/// Picks one element along `axis` for each index. For axis 1, `out[i][j] = x[i][indices[i][j]]`.
struct gather_op {
  static constexpr op_signature signature{.name = "gather", .operands = 2, .pure = true};
  using traits = list<interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(gather_op, (std::int64_t, axis));

  tensor_type infer(const tensor_type& x, const tensor_type& indices) const {
    detail::check_indices(indices, x, axis);
    check_type(&indices, indices.with(replaced(x.shape, axis, indices.size(axis))),
               "the index tensor");
    return indices.with(x.element);
  }
  array evaluate(const array& x, const array& indices) const {
    infer(type_of(x), type_of(indices));
    return detail::gather_along(x, axis, indices);
  }
  static interfaces::numerics implement(interfaces::precision) {
    return {interfaces::numerics::selects, 1};
  }
};

/// Writes elements at computed positions along `axis`. For axis 1, `x` with `source[i][j]` at
/// `[i][indices[i][j]]`. It is combined with what is there; without `combine` the last write wins.
struct scatter_op {
  static constexpr op_signature signature{.name = "scatter", .operands = 3, .pure = true};
  using traits = list<interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(scatter_op, (std::int64_t, axis), (std::optional<reduction>, combine));

  tensor_type infer(const tensor_type& x, const tensor_type& indices,
                    const tensor_type& source) const {
    if (combine == reduction::mean)
      fail("a mean does not combine two elements");
    check_type(&source, gather_op{axis}.infer(x, indices), "the source");
    return x;
  }
  array evaluate(const array& x, const array& indices, const array& source) const {
    infer(type_of(x), type_of(indices), type_of(source));
    return is_floating(x.element())
               ? detail::scatter_along<double>(x, axis, indices, source, combine)
               : detail::scatter_along<std::int64_t>(x, axis, indices, source, combine);
  }
  static interfaces::numerics implement(interfaces::precision) {
    return {interfaces::numerics::exact, 1};
  }
};

/// This header's operators, for a `registry`.
using indexing_operators = list<take_op, gather_op, scatter_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<take_op> take;
inline constexpr op<gather_op> gather;
inline constexpr op<scatter_op> scatter;
/// @}
} // namespace words::inline objects

}
