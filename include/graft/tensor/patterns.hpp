// Makes the words of patterns, which stand beside their operators, names of `graft::tensor`.
#pragma once
#include <graft/tensor/edge_values.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor {

using namespace words::objects;

/// The words of the operators that share their names with C functions.
/// @{
inline constexpr op<abs_op> abs;
inline constexpr op<floor_op> floor;
inline constexpr op<ceil_op> ceil;
inline constexpr op<round_op> round;
inline constexpr op<trunc_op> trunc;
inline constexpr op<sqrt_op> sqrt;
inline constexpr op<rsqrt_op> rsqrt;
inline constexpr op<exp_op> exp;
inline constexpr op<expm1_op> expm1;
inline constexpr op<log_op> log;
inline constexpr op<log1p_op> log1p;
inline constexpr op<sin_op> sin;
inline constexpr op<cos_op> cos;
inline constexpr op<tanh_op> tanh;
inline constexpr op<erf_op> erf;
inline constexpr op<div_op> div;
inline constexpr op<remainder_op> remainder;
inline constexpr op<fmod_op> fmod;
inline constexpr op<pow_op> pow;
inline constexpr op<atan2_op> atan2;
/// @}

}
