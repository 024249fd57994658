// The sum or the product of two quantised tensors, in fixed point.
#pragma once
#include <graft/vulkan/ops/names.hpp>

#include <array>

namespace graft::inline v0::vulkan {

/// Whether a `quantized_op` adds or multiplies.
enum class arithmetic : std::uint8_t { add, mul };

/// What the text form calls each enumerator.
constexpr std::array<std::string_view, 2> names_of(arithmetic) { return {"add", "mul"}; }

/// With a' = (a - zeros[0]) * factors[0], and b' likewise, the result is a' + b' or a' * b',
/// divided by 2^shift and rounded, plus zeros[2], within `low` and `high`. All of it fits an int32.
struct quantized_op {
  static constexpr op_signature signature{.name = "vulkan.quantized", .operands = 2, .pure = true};
  using pair = std::array<std::int64_t, 2>;
  using triple = std::array<std::int64_t, 3>;
  BOOST_HANA_DEFINE_STRUCT(quantized_op, (arithmetic, function), (triple, zeros), (pair, factors),
                           (std::int64_t, shift), (std::int64_t, low), (std::int64_t, high),
                           (dtype, to));

  tensor_type infer(const tensor_type& a, const tensor_type& b) const {
    for (const dtype element : {a.element, b.element, to})
      if (element != dtype::int8 && element != dtype::uint8)
        fail("quantised arithmetic is on 8 bits, not on ", element);
    if (shift < 1 || shift > 30)
      fail("the shift ", shift, " is not from 1 to 30");
    return {to, tensor::broadcast_shapes(a.shape, b.shape)};
  }

  array evaluate(const array& a, const array& b) const {
    const auto number = [](std::int64_t whole) { return array::scalar(dtype::int32, whole); };
    const array left = (a.to(dtype::int32) - number(zeros[0])) * number(factors[0]);
    const array right = (b.to(dtype::int32) - number(zeros[1])) * number(factors[1]);
    const array exact = function == arithmetic::add ? left + right : left * right;
    const array steps =
        compute(tensor::binary::floor_divide, exact + number(1 << (shift - 1)), number(1 << shift));
    return tensor::clamp_op{double(low), double(high)}.evaluate(steps + number(zeros[2])).to(to);
  }
};

}
