// Removes the operators on tensors without elements, which runtimes misread or divide by.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {
namespace rules {

inline constexpr auto has_no_elements =
    guard<"its one result has a fixed shape without elements">([](auto m) {
      return m.graph().result_count(m.root()) == 1 && m.type(m.root()).is_static() &&
             m.type(m.root()).count() == 0;
    });

// f(xs) → a constant, if it has no elements
inline constexpr rule drop_empty{
    "drop-empty", where(any_op<interfaces::precision>(any, many(xs)), has_no_elements), [](auto m) {
      const tensor_type& type = m.type(m.root());
      return make_constant(m.graph(), array(type.element, fixed_shape(type.shape))).id();
    }};

inline constexpr auto only_x_is_empty = guard<"x has no elements, but the result has">(
    [](auto m) { return m.type(x).count() == 0 && m.type(m.root()).count() != 0; });

inline expr neutral_result(const root_expr& result) {
  const array element = **result.ask<interfaces::neutral>(std::size_t{0}, result.element());
  return make_constant(result.graph(), element).expand(result.shape());
}

// sum(nothing) → 0, and likewise for other reductions, products and pads
inline constexpr rule fill_from_empty{
    "fill-from-empty",
    where(one_of(reduce(x), pad(x), matmul(x, any), linear(x, any)), only_x_is_empty),
    by<neutral_result>};

// linear(nothing, w, b) → b
inline constexpr rule bias_from_empty{
    "bias-from-empty", where(linear(x, any, bias), only_x_is_empty),
    [](auto m) { return expr_of(m, bias).expand(m.type(m.root()).shape).id(); }};

} // namespace rules

struct remove_empty : functional_rewrite<"remove-empty", rules::drop_empty, rules::fill_from_empty,
                                         rules::bias_from_empty> {
  static constexpr std::string_view summary =
      "Replaces what has no elements, or is computed from none";
};

}
