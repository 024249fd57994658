// What the formulas of the decompositions share.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

using rules::operand_of;

/// 0, 1, ..., length - 1 as int32, the type of all computed indices here.
inline expr positions(tensor_graph& g, const size_expr& length) {
  return make_iota(g, length).cast(dtype::int32);
}

/// A size in the dtype of `other`.
inline expr size_beside(const expr& other, const size_expr& size) {
  return size.is_static() ? other.scalar(size.fixed())
                          : make_size(other.graph(), size).cast(other.element());
}

inline expr is_nan(const expr& x) { return x.apply(comparison::not_equal, x); }
inline expr equals(const expr& x, const expr_or_number& y) { return x.apply(comparison::equal, y); }
inline expr at_least(const expr& x, const expr_or_number& y) { return x.apply(binary::maximum, y); }
inline expr at_most(const expr& x, const expr_or_number& y) { return x.apply(binary::minimum, y); }

/// `x * weight + bias`, either of which may be absent or of another float type.
inline expr affine(expr x, const expr& weight, const expr& bias) {
  if (weight.is_present())
    x = x * weight.cast(x.element());
  return bias.is_present() ? x + bias.cast(x.element()) : x;
}

/// The number that changes nothing in a reduction of `x`.
inline expr neutral(reduction kind, const expr& x) {
  return make_constant(x.graph(), identity_of(kind, x.element()));
}

} // namespace decompose

}
