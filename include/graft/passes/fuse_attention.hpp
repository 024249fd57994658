// Recognises attention in the operators that PyTorch decomposes it into.
#pragma once
#include <graft/passes/detail/regrouping.hpp>
#include <graft/passes/fuse_transpose.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr capture<"query"> query;
inline constexpr capture<"key"> key;
inline constexpr capture<"content"> content;
inline constexpr capture<"mask"> mask;
inline constexpr capture<"weights"> weights;

inline constexpr auto tests_each_row =
    guard<"the test is `any` over the axis of the softmax">([](auto m) {
      return m[inner].kind == reduction::max && m[inner].keep_dims &&
             m[inner].axes == int_list{m[outer].axis};
    });

// all(x == -∞) ? 0 : softmax(x) → softmax(x){safe}
inline constexpr rule safe_softmax{
    "safe-softmax",
    where(choose(logical_not(reduce[inner](logical_not(equal(x, number<"-inf">)))), zero,
                 only_use(softmax[outer](x))),
          tests_each_row, keeps_type),
    [](auto m) { return m.make(softmax_op{m[outer].axis, true}, x); }};

inline constexpr auto keeps_matrices = guard<"only batch axes are regrouped">([](auto m) {
  const value operand = m.graph().operand(m.root(), 0);
  return detail::same_last_axes(m.type(operand).shape, m.type(m.root()).shape, 2);
});

/// The decomposition merges the batch axes for each product, and splits them again.
constexpr auto regrouped(auto batch) {
  return only_use(one_of(batch, where(reshape(only_use(batch)), keeps_matrices)));
}

inline constexpr auto scores = regrouped(matmul[inner](query, key));

/// A plain softmax would not do: it gives NaN for a row of -∞, where attention gives zeros.
inline constexpr auto weighs_the_keys =
    guard<"a safe softmax over the keys weighs the values">([](auto m) {
      const tensor_type& type = m.type(weights);
      return m[weights].safe && type.rank() >= 3 && m[weights].axis == type.rank() - 1 &&
             !m[outer].transpose_a;
    });

inline constexpr auto uses_each_score_once = guard<"the scores are not broadcast">([](auto m) {
  const tensor_type& type = m.type(weights);
  return type.count() != 0 && type.count() == m.type(inner).count() &&
         detail::same_last_axes(type.shape, m.type(inner).shape, 2) &&
         product(detail::with_matrices(m.type(outer).shape, type.shape)) == type.count();
});

constexpr auto attending_by(auto logits) {
  return where(matmul[outer](regrouped(softmax[weights](logits)), content), weighs_the_keys,
               uses_each_score_once);
}

/// A factor of `product`, with the batch axes of `target`.
inline expr batched_like(const expr& factor, const tensor_type& product,
                         const tensor_type& target) {
  return factor.expand(detail::with_matrices(product.shape, factor.shape()))
      .reshape(detail::with_matrices(target.shape, factor.shape()));
}

value make_attention(const auto& m, value added) {
  const expr q = batched_like(expr_of(m, query), m.type(inner), m.type(weights));
  const expr k = batched_like(expr_of(m, key), m.type(inner), m.type(weights));
  const expr v = batched_like(expr_of(m, content), m.type(outer), m.type(weights));
  const values operands{transposed_if(m[inner].transpose_a, q),
                        transposed_if(!m[inner].transpose_b, k),
                        transposed_if(m[outer].transpose_b, v), added};
  return expr_of(m, m.make(attention_op{1.0, false}, operands)).reshape(m.type(outer).shape);
}

// softmax(query keyᵀ) content → attention(query, key, content)
inline constexpr rule plain_attention{"plain-attention", attending_by(scores),
                                      [](auto m) { return make_attention(m, none); }};

// softmax(query keyᵀ + mask) content → attention(query, key, content, mask)
inline constexpr rule masked_attention{"masked-attention",
                                       attending_by(only_use(add(scores, mask))),
                                       [](auto m) { return make_attention(m, m[mask]); }};

inline constexpr auto hides_nothing = guard<"the mask is true throughout, or adds 0">([](auto m) {
  return detail::is_everywhere(m.graph(), m[mask],
                               m.type(mask).element == dtype::boolean ? "1" : "0");
});

// attention(query, key, content, true) → attention(query, key, content)
inline constexpr rule drop_open_mask{
    "drop-open-mask", where(attention[outer](query, key, content, mask), hides_nothing),
    attention[outer](query, key, content)};

constexpr auto maybe_reshaped(auto operand) { return one_of(operand, reshape(operand)); }

inline constexpr auto is_query_or_key =
    guard<"the factor is on the query or the key">([](auto m) { return m[xs].size() < 2; });

inline constexpr auto x_times_c =
    only_use(maybe_reshaped(only_use(as(y, mul(x, where(c, is_finite_number))))));

/// The few reshapes and permutes that lead from `old` to `last`, applied to `source` instead.
inline value rearranged_alike(const expr& last, value old, const expr& source) {
  if (last.id() == old)
    return source.reshape(last.shape());
  return last.graph().add_like(last.id(),
                               values{rearranged_alike(operand_of(last, 0), old, source)});
}

// attention(c * query, key){scale} → attention(query, key){scale * c}, and likewise for the key
inline constexpr rule absorb_scale{
    "absorb-scale",
    where(attention[outer](many(xs), as(z, one_of(x_times_c, only_use(permute(x_times_c)))),
                           many(ys)),
          is_query_or_key),
    [](auto m) {
      const attention_op scaled{m[outer].scale * *scalar_of(m.graph(), m[c]), m[outer].causal};
      return m.make(scaled, xs, rearranged_alike(expr_of(m, z), m[y], expr_of(m, x)), ys);
    }};

/// How many times in a row `expanded` repeats each matrix of `heads`, if that is all it does.
inline std::optional<std::int64_t> repeats_per_head(const tensor_graph& g, value expanded,
                                                    const tensor_type& heads) {
  const dimensions& to = g.type_of(expanded).shape;
  dimensions from = g.type_of(g.operand(expanded, 0)).shape;
  from.insert(from.begin(), to.size() - from.size(), 1);
  const auto [one_copy, copies] = std::ranges::mismatch(from, to);
  if (heads.rank() < 3 || copies == to.end() || *one_copy != 1 ||
      !std::equal(one_copy + 1, from.end(), copies + 1))
    return std::nullopt;
  const std::int64_t count = copies->known().value_or(0);
  const bool whole_matrices =
      product({copies + 1, to.end()}) == product(std::span(heads.shape).last(2));
  if (count < 2 || !whole_matrices || floor_mod(heads.size(heads.rank() - 3), count) != 0)
    return std::nullopt;
  return count;
}

inline expr without_repeats(const expr& once, dimensions heads, std::int64_t count) {
  heads.end()[-3] = floor_div(heads.end()[-3], count);
  return once.reshape(heads);
}

// attention(query, repeat_interleave(x), repeat_interleave(y)) → attention(query, x, y)
inline constexpr rule share_heads{
    "share-heads",
    attention[outer](query, as(key, maybe_reshaped(as(z, expand(x)))),
                     as(content, maybe_reshaped(as(w, expand(y)))), maybe(mask)),
    [](auto m) -> replacement {
      const auto count = repeats_per_head(m.graph(), m[z], m.type(key));
      if (!count || count != repeats_per_head(m.graph(), m[w], m.type(content)))
        return decline("keys and values do not repeat whole heads alike");
      const value k = without_repeats(expr_of(m, x), m.type(key).shape, *count);
      const value v = without_repeats(expr_of(m, y), m.type(content).shape, *count);
      return m.make(m[outer], query, k, v, mask);
    }};

} // namespace rules

struct fuse_attention
    : functional_rewrite<"fuse-attention", rules::safe_softmax, rules::plain_attention,
                         rules::masked_attention, rules::drop_open_mask, rules::absorb_scale,
                         rules::share_heads> {
  static constexpr std::string_view summary =
      "Recognises attention, its scale and its shared heads";
};

}
