// Operators that work on each element alone. Operands have one dtype and broadcast as in NumPy.
#pragma once
#include <graft/tensor/kernels/elementwise.hpp>
#include <graft/tensor/ranges.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline tensor_type infer_function(const scalar_function& function, const tensor_type& a,
                                  const tensor_type& b) {
  check_operands(function, a.element, b.element);
  return a.with(broadcast_shapes(a.shape, b.shape));
}

template <class Kind> constexpr op_signature pairwise_signature(Kind function) {
  return {.name = to_string(function),
          .operands = 2,
          .pure = true,
          .commutative = function_of(function).commutative};
}

constexpr interfaces::numerics::precision_class precision_of(unary function) {
  using enum unary;
  const auto is_in = [&](std::initializer_list<unary> all) {
    return std::ranges::count(all, function) > 0;
  };
  if (is_in({floor, ceil, round, trunc, sign}))
    return interfaces::numerics::stepwise;
  if (is_in({expm1, log1p, sin, cos, tanh, erf, sigmoid, silu, gelu, gelu_tanh}))
    return interfaces::numerics::approximate;
  return function == abs ? interfaces::numerics::selects : interfaces::numerics::exact;
}

constexpr bool divides_integers(binary function) {
  return function == binary::floor_divide || function == binary::remainder ||
         function == binary::fmod;
}

constexpr interfaces::numerics::precision_class precision_of(binary function) {
  if (function == binary::maximum || function == binary::minimum)
    return interfaces::numerics::selects;
  return divides_integers(function) ? interfaces::numerics::stepwise : interfaces::numerics::exact;
}

} // namespace detail

/// Applies a function to each element.
template <unary Function> struct unary_op {
  static constexpr op_signature signature{.name = to_string(Function), .operands = 1, .pure = true};
  using traits = list<elementwise, interfaces::precision, interfaces::range>;

  static tensor_type infer(const tensor_type& x) {
    return detail::infer_function(detail::function_of(Function), x, x);
  }
  static array evaluate(const array& x) { return compute(Function, x); }
  static auto implement(interfaces::precision) { return detail::precision_of(Function); }
  static interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) {
    const interfaces::integer_range x = of.integers(0);
    if (Function == unary::abs)
      return detail::hull(x, detail::negated(x));
    return Function == unary::neg ? detail::negated(x) : std::nullopt;
  }
};

/// Applies a function to each pair of elements.
template <binary Function> struct binary_op {
  static constexpr op_signature signature = detail::pairwise_signature(Function);
  using traits = list<elementwise, interfaces::precision, interfaces::range>;

  static tensor_type infer(const tensor_type& a, const tensor_type& b) {
    return detail::infer_function(detail::function_of(Function), a, b);
  }
  static array evaluate(const array& a, const array& b) { return compute(Function, a, b); }
  static auto implement(interfaces::precision) { return detail::precision_of(Function); }
  static interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) {
    return detail::range_of(Function, of.integers(0), of.integers(1));
  }
};

/// Compares each pair of elements, and gives booleans.
template <comparison Function> struct compare_op {
  static constexpr op_signature signature = detail::pairwise_signature(Function);
  using traits = list<elementwise, interfaces::precision>;

  static tensor_type infer(const tensor_type& a, const tensor_type& b) {
    return detail::infer_function(detail::function_of(Function), a, b).with(dtype::boolean);
  }
  static array evaluate(const array& a, const array& b) { return compute(Function, a, b); }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
};

/// The operator of each `unary` function.
/// @{
using abs_op = unary_op<unary::abs>;
using neg_op = unary_op<unary::neg>;
using sign_op = unary_op<unary::sign>;
using floor_op = unary_op<unary::floor>;
using ceil_op = unary_op<unary::ceil>;
using round_op = unary_op<unary::round>;
using trunc_op = unary_op<unary::trunc>;
using sqrt_op = unary_op<unary::sqrt>;
using rsqrt_op = unary_op<unary::rsqrt>;
using exp_op = unary_op<unary::exp>;
using expm1_op = unary_op<unary::expm1>;
using log_op = unary_op<unary::log>;
using log1p_op = unary_op<unary::log1p>;
using sin_op = unary_op<unary::sin>;
using cos_op = unary_op<unary::cos>;
using tanh_op = unary_op<unary::tanh>;
using erf_op = unary_op<unary::erf>;
using sigmoid_op = unary_op<unary::sigmoid>;
using silu_op = unary_op<unary::silu>;
using gelu_op = unary_op<unary::gelu>;
using gelu_tanh_op = unary_op<unary::gelu_tanh>;
using hardswish_op = unary_op<unary::hardswish>;
using logical_not_op = unary_op<unary::logical_not>;
/// @}

/// The operator of each `binary` function.
/// @{
using add_op = binary_op<binary::add>;
using sub_op = binary_op<binary::sub>;
using mul_op = binary_op<binary::mul>;
using div_op = binary_op<binary::div>;
using floor_divide_op = binary_op<binary::floor_divide>;
using remainder_op = binary_op<binary::remainder>;
using fmod_op = binary_op<binary::fmod>;
using pow_op = binary_op<binary::pow>;
using maximum_op = binary_op<binary::maximum>;
using minimum_op = binary_op<binary::minimum>;
using atan2_op = binary_op<binary::atan2>;
using bit_and_op = binary_op<binary::bit_and>;
using bit_or_op = binary_op<binary::bit_or>;
using bit_xor_op = binary_op<binary::bit_xor>;
/// @}

/// The operator of each `comparison`.
/// @{
using equal_op = compare_op<comparison::equal>;
using not_equal_op = compare_op<comparison::not_equal>;
using less_op = compare_op<comparison::less>;
using less_equal_op = compare_op<comparison::less_equal>;
/// @}

/// min(max(x, low), high). ReLU is {0, inf}. For integers the bounds are truncated.
struct clamp_op {
  static constexpr op_signature signature{.name = "clamp", .operands = 1, .pure = true};
  using traits = list<elementwise, interfaces::precision, interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(clamp_op, (double, low), (double, high));

  tensor_type infer(const tensor_type& x) const {
    // Such a bound would wrap round, and so would not keep its order with others.
    if (!is_floating(x.element) && !(low < static_cast<double>(highest_integer(x.element)) + 1 &&
                                     high >= static_cast<double>(lowest_integer(x.element))))
      fail("the bounds ", low, " and ", high, " leave no value of ", x.element);
    return x;
  }
  array evaluate(const array& x) const { return clamped(x, low, high); }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) const {
    interfaces::integer_range x = of.integers(0);
    if (low > -0x1p63)
      x = detail::range_of(binary::maximum, x, detail::range_of(low));
    return high < 0x1p63 ? detail::range_of(binary::minimum, x, detail::range_of(high)) : x;
  }
};

/// `yes` where `test` holds, else `no`.
struct choose_op {
  static constexpr op_signature signature{.name = "choose", .operands = 3, .pure = true};
  using traits = list<elementwise, interfaces::precision>;

  static tensor_type infer(const tensor_type& test, const tensor_type& yes, const tensor_type& no) {
    check_element(test, dtype::boolean, "the test");
    check_element(no, yes.element, "the second choice");
    return yes.with(broadcast_shapes(test.shape, broadcast_shapes(yes.shape, no.shape)));
  }
  static array evaluate(const array& test, const array& yes, const array& no) {
    return chosen(test, yes,
                  no.expanded(fixed_shape(infer(type_of(test), type_of(yes), type_of(no)).shape)));
  }
  static interfaces::numerics implement(interfaces::precision) {
    return {interfaces::numerics::selects, 0};
  }
};

/// Converts each element to the dtype `to`. Floats truncate to integers, integers wrap, and
/// whatever is not zero is true.
struct cast_op {
  static constexpr op_signature signature{.name = "cast", .operands = 1, .pure = true};
  using traits = list<elementwise, interfaces::precision, interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(cast_op, (dtype, to));

  tensor_type infer(const tensor_type& x) const { return x.with(to); }
  array evaluate(const array& x) const { return x.to(to); }
  static auto implement(interfaces::precision) { return interfaces::numerics::converts; }
  static interfaces::integer_range implement(interfaces::range, const interfaces::range_query& of) {
    return of.operands[0];
  }
};

namespace detail {

template <class Kind, template <Kind> class Op, std::size_t... I>
list<Op<static_cast<Kind>(I)>...> family(std::index_sequence<I...>);

using unary_operators =
    decltype(family<unary, unary_op>(std::make_index_sequence<formula::unary_functions.size()>()));
using binary_operators = decltype(family<binary, binary_op>(
    std::make_index_sequence<formula::binary_functions.size()>()));
using compare_operators = decltype(family<comparison, compare_op>(
    std::make_index_sequence<formula::comparisons.size()>()));

template <class Kind, class... Ops>
std::optional<Kind> kind_of(const tensor_operation& op, list<Ops...>) {
  static constexpr std::array ids{op_id<Ops>...};
  const auto found = std::find(ids.begin(), ids.end(), op.id());
  return found == ids.end() ? std::nullopt : std::optional(static_cast<Kind>(found - ids.begin()));
}

template <class Kind, class... Ops> tensor_operation member_of(Kind kind, list<Ops...>) {
  static constexpr std::array members{&graft::detail::info_of<Ops, domain>...};
  return {members[static_cast<std::size_t>(kind)](), nullptr};
}

} // namespace detail

// From an operator of these families to its function, and back.

/// The function that the operator applies, or nothing if it is not of that family.
/// @{
inline std::optional<unary> unary_of(const tensor_operation& op) {
  return detail::kind_of<unary>(op, detail::unary_operators{});
}
inline std::optional<binary> binary_of(const tensor_operation& op) {
  return detail::kind_of<binary>(op, detail::binary_operators{});
}
inline std::optional<comparison> comparison_of(const tensor_operation& op) {
  return detail::kind_of<comparison>(op, detail::compare_operators{});
}
/// @}

/// The operator that applies the function.
inline tensor_operation operation_for(unary function) {
  return detail::member_of(function, detail::unary_operators{});
}
inline tensor_operation operation_for(binary function) {
  return detail::member_of(function, detail::binary_operators{});
}
inline tensor_operation operation_for(comparison function) {
  return detail::member_of(function, detail::compare_operators{});
}

/// This header's operators, for a `registry`.
using elementwise_operators = join<detail::unary_operators, detail::binary_operators,
                                   detail::compare_operators, list<clamp_op, choose_op, cast_op>>;

// The words that share their names with C functions are in patterns.hpp and words.hpp.
namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<neg_op> neg;
inline constexpr op<sign_op> sign;
inline constexpr op<sigmoid_op> sigmoid;
inline constexpr op<silu_op> silu;
inline constexpr op<gelu_op> gelu;
inline constexpr op<gelu_tanh_op> gelu_tanh;
inline constexpr op<hardswish_op> hardswish;
inline constexpr op<logical_not_op> logical_not;
inline constexpr op<add_op> add;
inline constexpr op<sub_op> sub;
inline constexpr op<mul_op> mul;
inline constexpr op<floor_divide_op> floor_divide;
inline constexpr op<maximum_op> maximum;
inline constexpr op<minimum_op> minimum;
inline constexpr op<bit_and_op> bit_and;
inline constexpr op<bit_or_op> bit_or;
inline constexpr op<bit_xor_op> bit_xor;
inline constexpr op<equal_op> equal;
inline constexpr op<not_equal_op> not_equal;
inline constexpr op<less_op> less;
inline constexpr op<less_equal_op> less_equal;
inline constexpr op<clamp_op> clamp;
inline constexpr op<choose_op> choose;
inline constexpr op<cast_op> cast;
/// @}
} // namespace words::inline objects

}
