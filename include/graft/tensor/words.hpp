// The words of tensor patterns, for `using namespace graft::tensor::words`.
//
// In `graft::tensor` they are objects, and one that has the name of a C function is ambiguous with
// it after a using-directive. Here those are functions, which overload it.
#pragma once
#include <graft/tensor/patterns.hpp>

namespace graft::inline v0::tensor::words {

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

using tensor::iota, tensor::sym_size, tensor::neg, tensor::sign, tensor::sigmoid, tensor::silu,
    tensor::gelu, tensor::gelu_tanh, tensor::hardswish, tensor::logical_not, tensor::add,
    tensor::sub, tensor::mul, tensor::floor_divide, tensor::maximum, tensor::minimum,
    tensor::bit_and, tensor::bit_or, tensor::bit_xor, tensor::equal, tensor::not_equal,
    tensor::less, tensor::less_equal, tensor::clamp, tensor::choose, tensor::cast, tensor::reshape,
    tensor::permute, tensor::expand, tensor::slice, tensor::update_slice, tensor::concat,
    tensor::pad, tensor::bitcast, tensor::take, tensor::gather, tensor::scatter, tensor::reduce,
    tensor::scan, tensor::argmax, tensor::top_k, tensor::softmax, tensor::log_softmax,
    tensor::matmul, tensor::linear, tensor::attention, tensor::batch_norm, tensor::layer_norm,
    tensor::rms_norm, tensor::conv, tensor::conv_transpose, tensor::max_pool,
    tensor::max_pool_indices, tensor::avg_pool, tensor::resize, tensor::rnn, tensor::gru,
    tensor::lstm, tensor::quantize, tensor::dequantize, tensor::state, tensor::set_state,
    tensor::variable, tensor::load, tensor::store, tensor::copy, tensor::cond, tensor::assertion,
    tensor::dropout;

}
