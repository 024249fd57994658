// The words of tensor patterns, for `using namespace graft::tensor::words`.
//
// In `graft::tensor` they are objects, and one that has the name of a C function is ambiguous with
// it after a using-directive. Here those are functions, which overload it.
#pragma once
#include <graft/tensor/patterns.hpp>

namespace graft::inline v0::tensor::words {

/// Each gives the pattern of the elementwise operator of its name.
/// @{
constexpr auto abs(pattern auto... operands) { return tensor::abs(operands...); }
constexpr auto floor(pattern auto... operands) { return tensor::floor(operands...); }
constexpr auto ceil(pattern auto... operands) { return tensor::ceil(operands...); }
constexpr auto round(pattern auto... operands) { return tensor::round(operands...); }
constexpr auto trunc(pattern auto... operands) { return tensor::trunc(operands...); }
constexpr auto sqrt(pattern auto... operands) { return tensor::sqrt(operands...); }
constexpr auto rsqrt(pattern auto... operands) { return tensor::rsqrt(operands...); }
constexpr auto exp(pattern auto... operands) { return tensor::exp(operands...); }
constexpr auto expm1(pattern auto... operands) { return tensor::expm1(operands...); }
constexpr auto log(pattern auto... operands) { return tensor::log(operands...); }
constexpr auto log1p(pattern auto... operands) { return tensor::log1p(operands...); }
constexpr auto sin(pattern auto... operands) { return tensor::sin(operands...); }
constexpr auto cos(pattern auto... operands) { return tensor::cos(operands...); }
constexpr auto tanh(pattern auto... operands) { return tensor::tanh(operands...); }
constexpr auto erf(pattern auto... operands) { return tensor::erf(operands...); }
constexpr auto div(pattern auto... operands) { return tensor::div(operands...); }
constexpr auto remainder(pattern auto... operands) { return tensor::remainder(operands...); }
constexpr auto fmod(pattern auto... operands) { return tensor::fmod(operands...); }
constexpr auto pow(pattern auto... operands) { return tensor::pow(operands...); }
constexpr auto atan2(pattern auto... operands) { return tensor::atan2(operands...); }
/// @}

}
