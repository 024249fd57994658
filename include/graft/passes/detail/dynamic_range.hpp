// Recognises an activation that is rounded to 7 or 8 bits over its own range, for each row or as a
// whole. Reshapes and casts may lie between any two steps, so each step is matched on its own.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor::detail::dynamic_range {

using namespace captures;
using rules::is_float;

/// What holds the same numbers in the same order.
inline expr bare(const expr& v) {
  const auto between_floats = where(cast(where(x, is_float)), is_float);
  return {v.graph(), rules::look_through(v.graph(), v, one_of(reshape(x), between_floats))};
}

/// Likewise for integers that any dtype on the way holds, once they are known to be such.
inline expr bare_integers(const expr& v) {
  return {v.graph(), rules::look_through(v.graph(), v, one_of(reshape(x), cast(x)))};
}

/// The `x` and the `y` of a pattern.
struct operand_pair {
  expr left, right;
};

std::optional<operand_pair> split(const expr& v, auto pattern) {
  const auto m = match_at(v.graph(), bare(v), pattern);
  if (!m)
    return std::nullopt;
  return operand_pair{expr(v.graph(), (*m)[x]), expr(v.graph(), (*m)[y])};
}

/// Both orders of the operands of a commutative operator.
std::vector<operand_pair> either_order(const expr& v, auto word) {
  const auto found = split(v, word(x, y));
  return found ? std::vector{*found, {found->right, found->left}} : std::vector<operand_pair>{};
}

/// The `x` of a pattern, or an absent value.
expr within(const expr& v, auto pattern) {
  const auto m = match_at(v.graph(), bare(v), pattern);
  return m ? bare(expr(v.graph(), (*m)[x])) : expr();
}

/// The one number that a constant, or a broadcast of one, holds throughout. Else NaN.
inline double number_in(const expr& v) {
  const lazy_array* data = constant_of(v.graph(), unexpanded(v.graph(), bare_integers(v)));
  const auto all = data != nullptr ? data->get().to_vector<double>() : std::vector<double>{};
  return !all.empty() && std::ranges::count(all, all[0]) == std::ssize(all) ? all[0] : NAN;
}

inline bool is_same(const expr& a, const expr& b) {
  return a.is_present() && b.is_present() && bare(a).id() == bare(b).id();
}

/// Whether `parameter` gives each row of `whole` a number, or one to all.
inline bool is_per_row(const expr& parameter, const expr& whole) {
  const size_expr count = parameter.type().count();
  return count == 1 || (parameter.shape().back() == 1 &&
                        count * bare(whole).shape().back() == whole.type().count());
}

/// The tensor over whose last axes `v` is such a reduction.
inline expr reduced(const expr& v, reduction kind) {
  const auto m = v.is_present() ? match_at(v.graph(), bare(v), reduce[outer](x)) : std::nullopt;
  if (!m)
    return {};
  const expr source(v.graph(), (*m)[x]);
  const reduce_op& op = (*m)[outer];
  const bool is_last = op.axes == axis_range(source.rank() - std::ssize(op.axes), source.rank());
  return op.kind == kind && is_last ? bare(source) : expr();
}

/// The tensor of which `v` is min(x, 0) or max(x, 0), over each row.
inline expr extreme_of(const expr& v, reduction kind) {
  if (!v.is_present())
    return {};
  const bool is_max = kind == reduction::max;
  if (const auto m = match_at(v.graph(), bare(v), clamp[outer](x)))
    return (*m)[outer].low == (is_max ? 0 : -infinity) &&
                   (*m)[outer].high == (is_max ? infinity : 0)
               ? reduced(expr(v.graph(), (*m)[x]), kind)
               : expr();
  for (const auto& [rows, bound] : is_max ? either_order(v, maximum) : either_order(v, minimum))
    if (number_in(bound) == 0)
      return reduced(rows, kind);
  return {};
}

/// Looks through the lower bound that keeps a scale from being 0.
inline expr without_floor(const expr& v) {
  constexpr double highest_floor = 1e-3;
  const auto m = match_at(v.graph(), bare(v), clamp[outer](x));
  const bool is_floor = m && (*m)[outer].high == infinity && (*m)[outer].low <= highest_floor;
  return is_floor ? expr(v.graph(), (*m)[x]) : v;
}

/// The integers from `low` to `high`, and how `source` is mapped to them.
struct grid {
  expr source, scale;
  /// Absent if it is 0.
  expr zero_point;
  double low, high;
};

inline expr without_rounding(const expr& v) {
  const expr unrounded = within(v, round(x));
  return unrounded.is_present() ? unrounded : v;
}

/// Whether `v` is the zero point that takes an extreme of the source to its end of the integers.
inline bool is_anchor(const expr& v, const grid& to) {
  const auto difference = split(v, sub(x, y));
  const auto steps =
      difference ? split(without_rounding(difference->right), div(x, y)) : difference;
  if (!steps || !is_same(steps->right, to.scale))
    return false;
  const double end = number_in(difference->left);
  return (end == to.low && is_same(extreme_of(steps->left, reduction::min), to.source)) ||
         (end == to.high && is_same(extreme_of(steps->left, reduction::max), to.source));
}

inline bool has_anchored_zero(const grid& to) {
  if (!to.zero_point.is_present())
    return false;
  const expr bounded = bare(without_rounding(bare_integers(to.zero_point)));
  const auto m = match_at(bounded.graph(), bounded, clamp[outer](x));
  if (!m || (*m)[outer].low != to.low || (*m)[outer].high != to.high)
    return false;
  const expr zero(bounded.graph(), (*m)[x]);
  const auto sides = split(zero, choose(any, x, y));
  return sides ? is_anchor(sides->left, to) && is_anchor(sides->right, to) : is_anchor(zero, to);
}

/// Whether `v` is the largest magnitude in each row of `source`.
inline bool is_magnitude(const expr& v, const expr& source) {
  if (const expr sizes = reduced(v, reduction::max); sizes.is_present())
    return is_same(within(sizes, abs(x)), source);
  return std::ranges::any_of(either_order(v, maximum), [&](const operand_pair& sides) {
    return is_same(extreme_of(within(sides.left, neg(x)), reduction::min), source) &&
           is_same(extreme_of(sides.right, reduction::max), source);
  });
}

/// Whether the grid spans its source: finely, and without clipping it.
inline bool spans_source(const grid& to) {
  const double steps = to.high - to.low;
  const auto quotient = split(without_floor(to.scale), div(x, y));
  if (!quotient || steps < 127 || steps > 255)
    return false;
  const expr extent = without_floor(quotient->left);
  const double parts = number_in(quotient->right);
  if (const auto ends = split(extent, sub(x, y)))
    return parts == steps && is_same(extreme_of(ends->left, reduction::max), to.source) &&
           is_same(extreme_of(ends->right, reduction::min), to.source) && has_anchored_zero(to);
  const double zero = to.zero_point.is_present() ? number_in(to.zero_point) : 0;
  return std::abs(2 * parts - steps) <= 1 && std::abs(2 * zero - to.low - to.high) <= 1 &&
         is_magnitude(extent, to.source);
}

/// x / s or x * (1 / s), rounded or not.
inline std::optional<operand_pair> scaled_down(const expr& v) {
  const expr steps = without_rounding(v);
  if (const auto quotient = split(steps, div(x, y)); quotient && is_per_row(quotient->right, steps))
    return quotient;
  for (const auto& [source, factor] : either_order(steps, mul))
    if (const auto inverse = split(factor, div(x, y));
        inverse && number_in(inverse->left) == 1 && is_per_row(factor, steps))
      return operand_pair{source, inverse->right};
  return std::nullopt;
}

/// The grid of `codes`, if they are a tensor that is quantized over its own range.
inline std::optional<grid> grid_of(const expr& codes) {
  expr v = bare(codes);
  std::vector<dtype> held_in;
  for (; v.graph().is<cast_op>(v.id()); v = bare(rules::operand_of(v)))
    held_in.push_back(v.element());
  std::optional<grid> found;
  if (const auto m = match_at(v.graph(), v, quantize[outer](x, y, z)); m && !(*m)[outer].axis)
    found = {expr(v.graph(), (*m)[x]), expr(v.graph(), (*m)[y]), expr(v.graph(), (*m)[z]),
             double((*m)[outer].low), double((*m)[outer].high)};
  if (const auto m = match_at(v.graph(), v, clamp[outer](x))) {
    const expr sum = without_rounding(expr(v.graph(), (*m)[x]));
    std::vector<operand_pair> terms = either_order(sum, add);
    terms.push_back({sum, {}});
    for (const auto& [steps, zero_point] : terms)
      if (const auto parts = scaled_down(steps);
          parts && (!zero_point.is_present() || is_per_row(zero_point, sum)))
        found = {parts->left, parts->right, zero_point, (*m)[outer].low, (*m)[outer].high};
  }
  const auto holds_codes = [&](dtype element) {
    return is_floating(element) || (double(lowest_integer(element)) <= found->low &&
                                    found->high <= double(highest_integer(element)));
  };
  return found && std::ranges::all_of(held_in, holds_codes) && spans_source(*found) ? found
                                                                                    : std::nullopt;
}

/// Whether codes on `to` are read back with these parameters. An absent zero point is 0.
inline bool reads_back(const grid& to, const expr& scale, const expr& zero_point) {
  const auto number = [](const expr& zero) { return zero.is_present() ? number_in(zero) : 0; };
  return is_same(to.scale, scale) &&
         (number(to.zero_point) == number(zero_point) ||
          (zero_point.is_present() && to.zero_point.is_present() &&
           bare_integers(zero_point).id() == bare_integers(to.zero_point).id()));
}

/// The tensor of which `v` is a copy that has been quantized and dequantized. Else absent.
inline expr unrounded(const expr& v) {
  if (const auto m = match_at(v.graph(), bare(v), dequantize[outer](x, y, z));
      m && !(*m)[outer].axis)
    if (const auto to = grid_of(expr(v.graph(), (*m)[x]));
        to && reads_back(*to, expr(v.graph(), (*m)[y]), expr(v.graph(), (*m)[z])))
      return bare(to->source);
  for (const auto& [steps, scale] : either_order(v, mul)) {
    const auto [codes, zero_point] = split(steps, sub(x, y)).value_or(operand_pair{steps, {}});
    if (!is_per_row(scale, v) || (zero_point.is_present() && !is_per_row(zero_point, steps)))
      continue;
    if (const auto to = grid_of(codes); to && reads_back(*to, scale, zero_point))
      return bare(to->source);
  }
  return {};
}

}
