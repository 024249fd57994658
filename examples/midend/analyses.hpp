// Which bits of a value are known, and which of them matter.
#pragma once
#include "arithmetic.hpp"

#include <bit>

namespace midend {

/// The bits above a value's width count as zeros.
struct known_bits : forward_analysis<"known-bits", bit_facts> {
  static bit_facts transfer(const function& g, value v, variadic<bit_facts> operands,
                            const option_set& options) {
    const width type = g.type_of(v);
    const bit_facts known =
        ask<infers_bits>(g.op(v), options, type, operands).value_or(bit_facts{});
    return {known.zeros | ~mask_of(type), known.ones & mask_of(type)};
  }

  /// What two forms of one value tell together.
  static bit_facts meet(bit_facts a, bit_facts b) { return {a.zeros | b.zeros, a.ones | b.ones}; }
};

/// The bits on which an output or an effect may depend.
struct demanded_bits : backward_analysis<"demanded-bits", std::uint32_t> {
  static std::uint32_t transfer(const function& g, node_id user, std::size_t position,
                                variadic<std::uint32_t> results) {
    const std::uint32_t all = mask_of(g.type_of(g.operand(user, position)));
    if (g.is<and_op>(user))
      if (const auto* mask = g.get_if<int_op>(g.operand(user, 1 - position)))
        return results[0] & mask->bits;
    if (g.is<and_op>(user) || g.is<or_op>(user) || g.is<xor_op>(user) || g.is<resize_op>(user))
      return results[0] & all;
    if (g.is<add_op>(user) || g.is<sub_op>(user) || g.is<mul_op>(user)) // Carries only go up.
      return ~shift_left{}(~0U, std::bit_width(results[0]));
    return all;
  }

  static std::uint32_t join(std::uint32_t a, std::uint32_t b) { return a | b; }
};

} // namespace midend
