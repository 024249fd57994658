// The Circle operators that are exactly one of the tensor layer's functions.
#pragma once
#include <graft/circle/format/schema.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::circle::detail {

using namespace tensor;

template <class Kind> struct counterpart {
  builtin code;
  Kind kind;
};

inline constexpr auto unary_counterparts = std::to_array<counterpart<unary>>({
    {builtin::abs, unary::abs},
    {builtin::ceil, unary::ceil},
    {builtin::cos, unary::cos},
    {builtin::exp, unary::exp},
    {builtin::floor, unary::floor},
    {builtin::gelu, unary::gelu},
    {builtin::gelu, unary::gelu_tanh},
    {builtin::hard_swish, unary::hardswish},
    {builtin::log, unary::log},
    {builtin::logical_not, unary::logical_not},
    {builtin::logistic, unary::sigmoid},
    {builtin::neg, unary::neg},
    {builtin::round, unary::round},
    {builtin::rsqrt, unary::rsqrt},
    {builtin::sign, unary::sign},
    {builtin::sin, unary::sin},
    {builtin::sqrt, unary::sqrt},
    {builtin::tanh, unary::tanh},
});

inline constexpr auto binary_counterparts = std::to_array<counterpart<binary>>({
    {builtin::add, binary::add},
    {builtin::bitwise_xor, binary::bit_xor},
    {builtin::div, binary::div},
    {builtin::floor_div, binary::floor_divide},
    {builtin::floor_mod, binary::remainder},
    {builtin::maximum, binary::maximum},
    {builtin::minimum, binary::minimum},
    {builtin::mul, binary::mul},
    {builtin::pow, binary::pow},
    {builtin::sub, binary::sub},
});

/// For operands that are bool.
inline constexpr auto logical_counterparts = std::to_array<counterpart<binary>>({
    {builtin::logical_and, binary::bit_and},
    {builtin::logical_and, binary::minimum},
    {builtin::logical_or, binary::bit_or},
    {builtin::logical_or, binary::maximum},
    {builtin::not_equal, binary::bit_xor},
});

inline constexpr auto comparison_counterparts = std::to_array<counterpart<comparison>>({
    {builtin::equal, comparison::equal},
    {builtin::less, comparison::less},
    {builtin::less_equal, comparison::less_equal},
    {builtin::not_equal, comparison::not_equal},
});

inline constexpr auto reduction_counterparts = std::to_array<counterpart<reduction>>({
    {builtin::mean, reduction::mean},
    {builtin::reduce_max, reduction::max},
    {builtin::reduce_min, reduction::min},
    {builtin::reduce_prod, reduction::prod},
    {builtin::sum, reduction::sum},
});

inline constexpr auto logical_reduction_counterparts = std::to_array<counterpart<reduction>>({
    {builtin::reduce_all, reduction::min},
    {builtin::reduce_any, reduction::max},
});

template <class Kind, std::size_t Count>
std::optional<builtin> code_in(const std::array<counterpart<Kind>, Count>& table, Kind kind) {
  const auto found = std::ranges::find(table, kind, &counterpart<Kind>::kind);
  return found == table.end() ? std::nullopt : std::optional(found->code);
}

template <class Kind, std::size_t Count>
std::optional<Kind> kind_in(const std::array<counterpart<Kind>, Count>& table, builtin code) {
  const auto found = std::ranges::find(table, code, &counterpart<Kind>::code);
  return found == table.end() ? std::nullopt : std::optional(found->kind);
}

/// A clamp that is an operator, and can also be an option of the one before it.
struct activation_facts {
  builtin code;
  activation fused;
  double low;
  double high;
};

inline constexpr auto activations = std::to_array<activation_facts>({
    {builtin::relu, activation::relu, 0, std::numeric_limits<double>::infinity()},
    {builtin::relu6, activation::relu6, 0, 6},
    {builtin::relu_n1_to_1, activation::relu_n1_to_1, -1, 1},
});

/// Null for any other operator.
inline const activation_facts* activation_of(builtin code) {
  const auto found = std::ranges::find(activations, code, &activation_facts::code);
  return found == activations.end() ? nullptr : &*found;
}

}
