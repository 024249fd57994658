// Keeps the operands of each kernel within the bindings that Vulkan guarantees.
#pragma once
#include <graft/passes/detail/quantized_weights.hpp>
#include <graft/vulkan/passes/rules.hpp>
#include <graft/vulkan/profile.hpp>

#include <algorithm>
#include <vector>

namespace graft::inline v0::vulkan {

/// A pass option: weights beyond this size are cut into parts.
struct weight_limit {
  std::int64_t bytes = detail::binding_bytes;
};

namespace rules {

/// With its result, a kernel of three operands takes the four storage buffers of every device.
inline constexpr std::size_t most_operands = 3;

// concat(a, b, c, d, ...) → concat(concat(a, b, c), concat(d, ...), ...)
inline constexpr rule concat_in_threes{
    "concat-in-threes", concat[outer](many(xs)), [](auto m) -> replacement {
      const values all = m[xs];
      if (all.size() <= most_operands)
        return decline("one kernel takes that many parts");
      std::vector<expr> threes;
      for (std::size_t first = 0; first < all.size(); first += most_operands) {
        std::vector<expr> parts;
        for (std::size_t i = first; i < std::min(first + most_operands, all.size()); ++i)
          parts.emplace_back(m.graph(), all[i]);
        threes.push_back(make_concat(parts, m[outer].axis));
      }
      return make_concat(threes, m[outer].axis).id();
    }};

/// How many rows of a constant fit the limit, padding included. 0 if it need not or cannot be cut.
inline std::int64_t rows_per_part(const tensor_type& type, const weight_limit& limit) {
  if (type.rank() == 0 || type.count() == 0)
    return 0;
  const std::int64_t rows = type.size(0).fixed();
  const std::int64_t row =
      (type.count().fixed() / rows + 3) / 4 * 4 * std::int64_t(size_of(type.element));
  const std::int64_t most = std::max<std::int64_t>(limit.bytes, 0) / row;
  const std::int64_t tile =
      most >= 4 * vulkan::detail::stream_blocks ? 4 * vulkan::detail::stream_blocks : 4;
  const std::int64_t fitting = most / tile * tile;
  return rows > fitting ? fitting : 0;
}

inline expr rows_from(const expr& whole, std::int64_t first, std::int64_t count) {
  if (!whole.is_present())
    return whole;
  const slice_op cut{0, first, min_size(count, whole.size(0) - first), 1};
  if (!match_at(whole.graph(), whole, float32_weights))
    return precomputed(whole.apply(cut));
  const auto part = tensor::detail::sliced(tensor::detail::weights_of(whole), cut);
  return part ? make_weights(whole.graph(), *part) : whole.apply(cut);
}

/// Quantised weights take at most two bytes each, with their scales.
std::int64_t rows_per_part(const auto& m) {
  const bool is_constant = constant_of(m.graph(), m[w]) != nullptr;
  return rows_per_part(is_constant ? m.type(w) : m.type(w).with(dtype::float16),
                       m.template options<weight_limit>());
}

inline constexpr auto w_is_too_large =
    guard<"the weight exceeds a binding">([](auto m) { return rows_per_part(m) != 0; });

inline constexpr auto large_weights =
    where(as(w, one_of(constant(any), float32_weights)), w_is_too_large);

// linear(x, [w1; w2], [b1; b2]) → concat(linear(x, w1, b1), linear(x, w2, b2))
inline constexpr rule linear_in_parts{
    "linear-in-parts", linear(x, large_weights, maybe(bias)), [](auto m) {
      const std::int64_t rows = rows_per_part(m);
      std::vector<expr> parts;
      for (std::int64_t first = 0; first < m.type(w).size(0).fixed(); first += rows) {
        const expr weight = rows_from(expr_of(m, w), first, rows);
        parts.push_back(
            expr_of(m, x).apply(linear_op{}, weight, rows_from(expr_of(m, bias), first, rows)));
      }
      return make_concat(parts, m.type(x).rank() - 1).id();
    }};

// take([w1; w2], i) → i < n ? take(w1, i) : take(w2, i - n), once i is checked
inline constexpr rule take_in_parts{
    "take-in-parts", take[outer](large_weights, x), [](auto m) -> replacement {
      if (m[outer].axis != 0)
        return decline("it does not take rows");
      const expr table = expr_of(m, w);
      const std::int64_t rows = rows_per_part(m);
      const expr checked = make_iota(m.graph(), table.size(0)).take(0, m[x]).cast(dtype::int32);
      const expr for_each_row = checked.reshape(
          spliced(checked.shape(), checked.rank(), 0, dimensions(table.rank() - 1, 1)));
      expr chosen;
      for (std::int64_t first = 0; first < table.size(0).fixed(); first += rows) {
        const expr part = rows_from(table, first, rows);
        const expr taken =
            part.take(0, (checked - first).clamp(0, double(part.size(0).fixed() - 1)));
        chosen = first == 0 ? taken : (for_each_row < first).choose(chosen, taken);
      }
      return chosen.id();
    }};

} // namespace rules

struct split_large_operands : functional_rewrite<"split-large-operands", rules::concat_in_threes,
                                                 rules::linear_in_parts, rules::take_in_parts> {
  static constexpr std::string_view summary =
      "Cuts up weights beyond one binding, and concatenations of many parts";
};

}
