// Breaks up what one kernel cannot do within the limits that Vulkan guarantees.
#pragma once
#include <graft/vulkan/passes/rules.hpp>
#include <graft/vulkan/profile.hpp>

#include <algorithm>
#include <vector>

namespace graft::inline v0::vulkan {

/// A pass option: weights beyond this size are cut into parts.
struct weight_limit {
  std::int64_t bytes = binding_bytes;
};

namespace rules {

/// With its result, a kernel of three operands takes the four storage buffers of every device.
inline constexpr std::size_t most_operands = 3;

// concat(a, b, c, d, ...) → concat(concat(a, b, c), concat(d, ...), ...)
inline constexpr rule concat_in_threes{
    "concat-in-threes", concat[outer](many(xs)), [](auto m) -> replacement {
      const values all = m[xs];
      if (all.size() <= most_operands)
        return decline;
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
  const std::int64_t fitting = limit.bytes / row / 4 * 4;
  return rows > fitting ? fitting : 0;
}

inline expr rows_from(const expr& whole, std::int64_t first, std::int64_t count) {
  return whole.is_present()
             ? precomputed(whole.slice(0, first, min_size(count, whole.size(0) - first)))
             : whole;
}

inline constexpr auto w_is_too_large = guard<"the weight exceeds a binding">(
    [](auto m) { return rows_per_part(m.type(w), m.template options<weight_limit>()) != 0; });

// linear(x, [w1; w2], [b1; b2]) → concat(linear(x, w1, b1), linear(x, w2, b2))
inline constexpr rule linear_in_parts{
    "linear-in-parts", linear(x, where(constant(w), w_is_too_large), maybe(bias)), [](auto m) {
      const std::int64_t rows = rows_per_part(m.type(w), m.template options<weight_limit>());
      std::vector<expr> parts;
      for (std::int64_t first = 0; first < m.type(w).size(0).fixed(); first += rows) {
        const expr weight = rows_from(expr_of(m, w), first, rows);
        parts.push_back(
            expr_of(m, x).apply(linear_op{}, weight, rows_from(expr_of(m, bias), first, rows)));
      }
      return make_concat(parts, m.type(x).rank() - 1).id();
    }};

// take([w1; w2], i) → i < n ? take(w1, i) : take(w2, i - n), after one check of i against the whole
inline constexpr rule take_in_parts{
    "take-in-parts", take[outer](where(constant(w), w_is_too_large), x), [](auto m) -> replacement {
      if (m[outer].axis != 0)
        return decline;
      const expr table = expr_of(m, w);
      const std::int64_t rows = rows_per_part(table.type(), m.template options<weight_limit>());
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

/// The kernel keeps a query and a result in registers, and loops over the keys.
inline bool fits_attention_kernel(const tensor_graph& g, node_id n) {
  constexpr std::int64_t widest_head = 256;
  std::size_t large = 0;
  for (const value v : g.operands(n))
    large +=
        v && !profile().reads_as_texels(g.type_of(v).count() *
                                        std::max<std::size_t>(size_of(g.type_of(v).element), 4))
            ? 1
            : 0;
  const auto is_narrow = [&](const size_expr& width) {
    return width.is_static() && width != 0 && width.fixed() <= widest_head;
  };
  const tensor_type& content = g.type_of(g.operand(n, 2));
  return large <= most_operands && is_narrow(g.type_of(g.operand(n, 0)).shape.back()) &&
         is_narrow(content.shape.back()) &&
         content.size(content.rank() - 2).range().low <= gvk::most_loop_steps;
}

inline replacement attention_in_steps(tensor_graph& g, node_id root) {
  if (fits_attention_kernel(g, root))
    return decline;
  const attention_op settings = *g.get_if<attention_op>(root);
  const dtype element = g.type_of({root, 0}).element;
  const expr query = operand_of(g, root, 0).cast(accumulator_of(element));
  const std::int64_t last = query.rank() - 1;
  const auto per_head = [&](std::size_t operand) {
    const expr shared = operand_of(g, root, operand).cast(query.element());
    if (last < 2 || shared.size(last - 2) == query.size(last - 2))
      return shared;
    const size_expr copies = floor_div(query.size(last - 2), shared.size(last - 2));
    return shared.unsqueeze(last - 1)
        .expand(spliced(shared.shape(), last - 1, 0, {copies}))
        .flatten(last - 2, last - 1);
  };
  expr scores = query.apply(matmul_op{false, true}, per_head(1)) * settings.scale;
  if (const expr mask = operand_of(g, root, 3); mask.is_present())
    scores = mask.element() == dtype::boolean ? mask.choose(scores, -HUGE_VAL)
                                              : scores + mask.cast(query.element());
  if (settings.causal) {
    const expr keys = make_iota(g, scores.size(last));
    scores = (keys <= make_iota(g, scores.size(last - 1)).unsqueeze(1)).choose(scores, -HUGE_VAL);
  }
  const expr weights = scores.apply(softmax_op{last, true});
  return weights.matmul(per_head(2)).cast(element).id();
}

// attention(q, k, v, mask) → softmax(q·kᵀ·scale + mask)·v
inline constexpr rule attention_as_products{
    "attention-as-products", attention(any, any, any, maybe(any)), attention_in_steps};

inline constexpr auto has_wide_integers =
    guard<"the product kernel has no 64-bit sums">([](auto m) {
      return m.type(m.root()).element == dtype::int64 || m.type(m.root()).element == dtype::uint32;
    });

// linear(x, w, b) → sum(x·w) + b
inline constexpr rule linear_as_sum{
    "linear-as-sum", where(linear(x, w, maybe(bias)), has_wide_integers), [](auto m) {
      const expr terms = expr_of(m, x).unsqueeze(m.type(x).rank() - 1) * expr_of(m, w);
      const expr sums = terms.reduce(reduction::sum, {terms.rank() - 1});
      return (m[bias] ? sums + expr_of(m, bias) : sums).id();
    }};

// matmul(x, y) → sum(x·y)
inline constexpr rule matmul_as_sum{
    "matmul-as-sum", where(matmul[outer](x, y), has_wide_integers), [](auto m) {
      const auto by_rows = [](const expr& e, bool swap) {
        return swap ? e.transpose(e.rank() - 2, e.rank() - 1) : e;
      };
      const expr left =
          by_rows(expr_of(m, x), m[outer].transpose_a).unsqueeze(m.type(x).rank() - 1);
      const expr terms =
          left * by_rows(expr_of(m, y), !m[outer].transpose_b).unsqueeze(m.type(y).rank() - 2);
      return terms.reduce(reduction::sum, {terms.rank() - 1}).id();
    }};

}

struct fit_limits
    : functional_rewrite<"fit-limits", rules::concat_in_threes, rules::linear_in_parts,
                         rules::take_in_parts, rules::attention_as_products, rules::linear_as_sum,
                         rules::matmul_as_sum> {
  static constexpr std::string_view summary =
      "Breaks up what one Vulkan kernel cannot do within the guaranteed limits";
};

}
