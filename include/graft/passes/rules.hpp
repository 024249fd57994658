// What the tensor rules are written with: captures, common guards, and patterns for numbers.
#pragma once
#include <graft/engine.hpp>
#include <graft/passes/by_formula.hpp>
#include <graft/support/from_chars.hpp>
#include <graft/tensor/expr.hpp>
#include <graft/tensor/fold.hpp>
#include <graft/tensor/words.hpp>

#include <cmath>

namespace graft::inline v0::tensor {

/// A pass of rules that hold once mutation has been removed.
template <fixed_string Name, const auto&... Rules>
struct functional_rewrite : rewrite_pass<Name, Rules...> {
  using needs = list<functional>;
};

namespace detail {

/// What `v` is a broadcast of, or else `v`.
inline value unexpanded(const tensor_graph& g, value v) {
  return g.is<expand_op>(v) ? g.operand(v, 0) : v;
}

/// Null unless `n` is a permute.
inline const int_list* permutation_at(const tensor_graph& g, node_id n) {
  const auto* op = g.get_if<permute_op>(n);
  return op != nullptr ? &op->axes : nullptr;
}

/// Whether `v` is a constant, expanded or not, whose elements are all what its dtype makes of the
/// number that `text` spells. The sign of a zero counts.
inline bool is_everywhere(const tensor_graph& g, value v, std::string_view text) {
  const lazy_array* data = constant_of(g, unexpanded(g, v));
  if (data == nullptr || data->size() == 0 || data->size() > small_constant)
    return false;
  double wanted = 0;
  const auto read = graft::detail::from_chars(text.data(), text.data() + text.size(), wanted);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size())
    fail("the pattern asks for the number '", text, "', which is none");
  if (is_floating(data->element()))
    wanted = array::scalar(data->element(), wanted).item<double>();
  else
    wanted += 0.0; // Turns -0 into 0.
  return std::ranges::all_of(data->get().to_vector<double>(), [&](double held) {
    return attribute_traits<double>::equal(held, wanted);
  });
}

template <fixed_string Text> struct is_number {
  bool operator()(const auto& m) const { return is_everywhere(m.graph(), m.root(), Text.view()); }
};

} // namespace detail

namespace rules {

using namespace captures;
/// More captures, beside those of `captures`.
/// @{
inline constexpr capture<"zs"> zs;
inline constexpr capture<"c"> c;
inline constexpr capture<"bias"> bias;
/// @}

/// A capture or a value of a match, for the builder.
expr expr_of(const auto& m, auto captured) { return {m.graph(), m.value_of(captured)}; }

/// An operand of the operator that gives `user`.
inline expr operand_of(const expr& user, std::size_t i = 0) {
  return {user.graph(), user.graph().operand(user.id(), i)};
}

/// A constant in the place of what depends on constants alone.
inline expr precomputed(const expr& e) {
  const std::optional<lazy_array> data = folded(e.graph(), e.id());
  return data ? make_constant(e.graph(), *data) : e;
}

/// `v`, or for as long as it matches the pattern, what that calls `x`.
value look_through(const tensor_graph& g, value v, auto layer) {
  for (auto m = match_at(g, v, layer); m; m = match_at(g, v, layer))
    v = (*m)[x];
  return v;
}

/// A guard: the guarded value has the type of the capture `x`.
inline constexpr auto keeps_type =
    guard<"the result has the type of x">([](auto m) { return m.type(m.root()) == m.type(x); });

inline constexpr auto is_float = guard<"it computes in floating point">(
    [](auto m) { return is_floating(m.type(m.root()).element); });

inline constexpr auto is_float32 =
    guard<"it is float32">([](auto m) { return m.type(m.root()).element == dtype::float32; });

/// A guard: the operators that `inner` and `outer` capture have the same `axis`.
inline constexpr auto same_axis =
    guard<"both work along one axis">([](auto m) { return m[inner].axis == m[outer].axis; });

/// The pattern of a tensor that holds one number throughout: `mul(x, number<"0.5">)`. False and
/// true are 0 and 1, and an integer zero is also "-0".
template <fixed_string Text>
inline constexpr auto number = where(any, guard<Text>(detail::is_number<Text>{}));

/// The patterns of a constant that holds 0, or 1, throughout. A float -0 is not `zero`.
/// @{
inline constexpr auto zero = number<"0">;
inline constexpr auto one = number<"1">;
/// @}

/// A guard: the value is a constant of one element, which is neither infinite nor NaN.
inline constexpr auto is_finite_number = guard<"it is one finite number">([](auto m) {
  const std::optional<double> held = scalar_of(m.graph(), m.root());
  return held && std::isfinite(*held);
});

} // namespace rules
}
