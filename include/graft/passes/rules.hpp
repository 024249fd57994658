// What the tensor rules are written with: captures, common guards, and patterns for numbers.
#pragma once
#include <graft/engine.hpp>
#include <graft/tensor/expr.hpp>
#include <graft/tensor/fold.hpp>
#include <graft/tensor/patterns.hpp>

#include <cmath>

namespace graft::inline v0::tensor {

/// A pass of rules that hold once mutation has been removed.
template <fixed_string Name, const auto&... Rules>
struct functional_rewrite : rewrite_pass<Name, Rules...> {
  using needs = list<functional>;
};

namespace rules {

using namespace captures;
inline constexpr capture<"zs"> zs;
inline constexpr capture<"c"> c;
inline constexpr capture<"bias"> bias;

/// A capture or a value of a match, for the builder.
expr expr_of(const auto& m, auto captured) { return {m.graph(), m.value_of(captured)}; }

inline expr operand_of(const expr& user, std::size_t i) {
  return {user.graph(), user.graph().operand(user.id(), i)};
}

/// A constant in the place of what depends on constants alone.
inline expr precomputed(const expr& e) {
  const std::optional<lazy_array> data = folded(e.graph(), e.id());
  return data ? make_constant(e.graph(), *data) : e;
}

inline constexpr auto keeps_type =
    guard<"the result has the type of x">([](auto m) { return m.type(m.root()) == m.type(x); });

inline constexpr auto same_axis =
    guard<"both work along one axis">([](auto m) { return m[inner].axis == m[outer].axis; });

/// Whether `v` is a constant, expanded or not, whose elements all equal `number`, in sign too.
inline bool is_everywhere(const tensor_graph& g, value v, double number) {
  const lazy_array* data = constant_of(g, g.is<expand_op>(v) ? g.operand(v, 0) : v);
  if (data == nullptr || data->size() == 0 || data->size() > detail::small_constant)
    return false;
  return std::ranges::all_of(data->get().to_vector<double>(), [&](double held) {
    return held == number && std::signbit(held) == std::signbit(number);
  });
}

inline constexpr auto zero =
    where(any, guard<"it is 0">([](auto m) { return is_everywhere(m.graph(), m.root(), 0.0); }));

inline constexpr auto one =
    where(any, guard<"it is 1">([](auto m) { return is_everywhere(m.graph(), m.root(), 1.0); }));

inline constexpr auto two =
    where(any, guard<"it is 2">([](auto m) { return is_everywhere(m.graph(), m.root(), 2.0); }));

inline constexpr auto is_finite_number = guard<"it is one finite number">([](auto m) {
  const std::optional<double> held = scalar_of(m.graph(), m.root());
  return held && std::isfinite(*held);
});

/// A bias or a gain, and not an activation that happens to have one row.
inline bool is_row_parameter(const tensor_graph& g, value parameter, const tensor_type& rows) {
  const tensor_type& type = g.type_of(parameter);
  if (type.rank() == 0 || type.rank() > rows.rank() || type.shape.back() != rows.shape.back())
    return false;
  return constant_of(g, parameter) != nullptr ? type.count() == rows.shape.back()
                                              : type.rank() == 1 && rows.rank() > 1;
}

inline constexpr auto c_is_row_parameter = guard<"c has one value for each column of inner">(
    [](auto m) { return is_row_parameter(m.graph(), m[c], m.type(inner)); });

/// A row parameter as a vector.
inline value as_vector(const expr& parameter) {
  return parameter.reshape({parameter.shape().back()});
}

} // namespace rules
}
