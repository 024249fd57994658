// What the decompositions share, and how an operator from outside gives its own.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace interfaces {

/// The results of the operator in other operators, or none if it cannot be decomposed here. Each
/// backend asks this of an operator for which it has no kernel.
struct decomposition : op_interface<"tensor.decomposition", std::vector<expr>(const root_expr&)> {};

} // namespace interfaces

namespace decompose {

using detail::equals, detail::infinity, detail::is_nan, rules::operand_of;

/// 0, 1, ..., length - 1 as int32, the type of all computed indices here.
inline expr positions(tensor_graph& g, const size_expr& length) {
  return make_iota(g, length).cast(dtype::int32);
}

/// A size in the dtype of `other`.
inline expr size_beside(const expr& other, const size_expr& size) {
  return size.is_static() ? other.scalar(size.fixed())
                          : make_size(other.graph(), size).cast(other.element());
}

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

inline std::vector<expr> by_interface(const root_expr& y) {
  return *y.ask<interfaces::decomposition>(y);
}

} // namespace decompose

/// Rules that build an operator from simpler ones. `only_if` keeps what a backend has a kernel for.
namespace decompositions {

using namespace captures;

/// f(xs) → what f says
inline constexpr rule decompose_by_interface{"decompose-by-interface",
                                             any_op<interfaces::decomposition>(many(xs)),
                                             by<decompose::by_interface>};

} // namespace decompositions

}
