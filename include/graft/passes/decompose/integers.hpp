// Exact integer functions from sums, products and comparisons, all of which wrap.
#pragma once
#include <graft/passes/decompose/formula.hpp>
#include <graft/passes/value_range.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

inline int width_in_bits(dtype element) { return 8 * static_cast<int>(size_of(element)); }

/// How many of the low bits of `x` may be set.
inline int bits_in_use(const root_expr& y, const expr& x) {
  const size_range range = *y.fact<value_range>(x);
  const int needed = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(range.high)));
  return range.low < 0 ? width_in_bits(x.element()) : std::max(needed, 1);
}

/// 2^exponent, wrapped.
inline std::int64_t power_of_two(int exponent) {
  return static_cast<std::int64_t>(std::uint64_t{1} << exponent);
}

/// A product moves each bit in turn to the place of the sign, so the type must be signed.
inline rewrite_result bit_by_bit(binary function, const root_expr& y, const expr& a,
                                 const expr& b) {
  if (!is_integer(a.element()))
    return decline("the operands are no integers");
  const int count = std::max(bits_in_use(y, a), bits_in_use(y, b));
  if (count == 1)
    return a.cast(dtype::boolean).apply(function, b.cast(dtype::boolean)).cast(a.element());
  if (!is_signed(a.element()))
    return decline("the dtype is unsigned");
  int_list weights;
  int_list shifts;
  for (int bit = 0; bit < count; ++bit) {
    weights.push_back(power_of_two(bit));
    shifts.push_back(power_of_two(width_in_bits(a.element()) - 1 - bit));
  }
  const auto row = [&](const int_list& numbers) {
    return make_constant(a.graph(), array::of({count}, numbers).to(a.element()));
  };
  const auto bits = [&](const expr& x) { return x.unsqueeze(x.rank()) * row(shifts) < 0; };
  const expr terms = bits(a).apply(function, bits(b)).cast(a.element()) * row(weights);
  return terms.reduce(reduction::sum, {terms.rank() - 1});
}

/// By repeated squaring. A negative exponent gives 0 unless the base is 1 or -1.
inline rewrite_result integer_power(const root_expr& y, const expr& base, const expr& exponent) {
  if (!is_integer(base.element()) || !is_signed(base.element()))
    return decline("the operands are no signed integers");
  const int top = width_in_bits(base.element()) - 1;
  expr power = base.scalar(1);
  expr square = base;
  for (int bit = 0, count = std::min(bits_in_use(y, exponent), top); bit < count; ++bit) {
    const expr is_set = (exponent * power_of_two(top - bit) < 0).cast(base.element());
    power = power * ((square - 1) * is_set + 1);
    square = square * square;
  }
  return ((exponent < 0) & ((base < -1) | (base > 1))).choose(0, power);
}

/// Long division. Each round takes off a float32 estimate that is a little too small, and leaves at
/// most 2^-19 of the quotient. The last is exact, since it divides a small multiple of `b`.
inline expr integer_quotient(const expr& a, const expr& b) {
  const auto ratio = [&](const expr& x) { return x.cast(dtype::float32) / b.cast(dtype::float32); };
  expr quotient = a.scalar(0);
  expr rest = a;
  for (int round = 0; round < 3; ++round) {
    const expr estimate = (ratio(rest) * (1 - 0x1p-20)).cast(a.element());
    quotient = quotient + estimate;
    rest = rest - estimate * b;
  }
  const expr fraction = ratio(rest.apply(binary::remainder, b));
  return quotient + (ratio(rest) - fraction).apply(unary::round).cast(a.element());
}

/// Three float32 tensors, the least significant first, whose sum is the int32 or int64 `x`. Each
/// has at most 22 significant bits, so nothing is rounded.
inline std::array<expr, 3> limbs_of(const expr& x) {
  const expr wide = x.cast(dtype::int64);
  const expr low = wide.apply(binary::remainder, power_of_two(22));
  const expr lower = wide.apply(binary::remainder, power_of_two(44));
  return {low.cast(dtype::float32), (lower - low).cast(dtype::float32),
          (wide - lower).cast(dtype::float32)};
}

inline expr move_by_limbs(const root_expr& y) {
  std::vector<expr> operands = y.operands();
  expr sum;
  for (const expr& limb : limbs_of(operands[0])) {
    operands[0] = limb;
    const expr moved = y.on(operands).cast(dtype::int64);
    sum = sum.is_present() ? sum + moved : moved;
  }
  return sum.cast(y.element());
}

inline std::vector<expr> sort_by_limbs(const top_k_op& op, const expr& x) {
  const top_k_op sort{op.axis, x.size(op.axis), op.smallest};
  const gather_op pick{op.axis};
  expr order;
  for (const expr& limb : limbs_of(x))
    order = order.is_present() ? order.apply(pick, limb.apply(pick, order).apply(sort).result(1))
                               : limb.apply(sort).result(1);
  order = order.slice(op.axis, 0, op.k);
  return {x.apply(pick, order), order};
}

inline expr chosen_by_product(const expr& test, const expr& yes, const expr& no) {
  return no + (yes - no) * test.cast(yes.element());
}

inline expr broadcast_by_sum(const expand_op& op, const expr& x) {
  // A constant of zeros would be as large as the result, so each axis gets its own.
  expr y = x.reshape(spliced(x.shape(), 0, 0, dimensions(op.shape.size() - x.shape().size(), 1)));
  for (std::int64_t axis = 0; axis < y.rank(); ++axis)
    if (y.size(axis) == 1 && op.shape[axis] != 1)
      y = y + (make_iota(x.graph(), op.shape[axis]) * 0).cast(x.element()).along(axis, y.rank());
  return y.reshape(op.shape);
}

inline expr product_by_sum(const matmul_op& op, const expr& a, const expr& b) {
  const expr rows = op.transpose_a ? a.transpose(a.rank() - 2, a.rank() - 1) : a;
  const expr columns = op.transpose_b ? b : b.transpose(b.rank() - 2, b.rank() - 1);
  const expr terms = rows.unsqueeze(a.rank() - 1) * columns.unsqueeze(b.rank() - 2);
  return terms.reduce(reduction::sum, {terms.rank() - 1});
}

inline expr linear_by_matmul(const expr& x, const expr& weight, const expr& bias) {
  const expr product = x.unsqueeze(0).apply(matmul_op{false, true}, weight).squeeze(0);
  return bias.is_present() ? product + bias : product;
}

inline constexpr auto is_whole =
    guard<"the result is an integer">([](auto m) { return is_integer(m.type(m.root()).element); });

} // namespace decompose

namespace decompositions {

/// move(x) → move(low bits) + move(middle bits) + move(high bits), each moved as a float
inline constexpr rule move_in_limbs{"move-in-limbs",
                                    where(one_of(permute(x), take(x, any)), decompose::is_whole),
                                    by<decompose::move_by_limbs>};

/// top_k(x) → three stable sorts, from the low bits to the high ones
inline constexpr rule sort_in_limbs{"sort-in-limbs", where(top_k(x), decompose::is_whole),
                                    by<decompose::sort_by_limbs>};

/// choose(test, yes, no) → no + (yes - no)·test
inline constexpr rule choose_by_product{"choose-by-product",
                                        where(choose(x, y, z), decompose::is_whole),
                                        by<decompose::chosen_by_product>};

/// expand(x) → x + zeros
inline constexpr rule expand_by_sum{"expand-by-sum", where(expand(x), decompose::is_whole),
                                    by<decompose::broadcast_by_sum>};

/// linear(x, w, b) → x @ wᵀ + b
inline constexpr rule linear_by_matmul{"linear-by-matmul",
                                       where(linear(x, w, maybe(any)), decompose::is_whole),
                                       by<decompose::linear_by_matmul>};

/// (a @ b)[i, j] → sum(a[i, :]·b[:, j])
inline constexpr rule matmul_by_sum{"matmul-by-sum", where(matmul(x, y), decompose::is_whole),
                                    by<decompose::product_by_sum>};

} // namespace decompositions

}
