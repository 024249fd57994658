// Replaces the simple operators that have no kernel, in any type that holds their operands.
#pragma once
#include <graft/circle/passes/detail/demand.hpp>
#include <graft/passes/decompose/functions.hpp>
#include <graft/passes/decompose/indexing.hpp>
#include <graft/passes/decompose/reductions.hpp>

namespace graft::inline v0::circle {

namespace rules {

inline constexpr auto could_be_run =
    guard<"the runtime has no kernel for it, but computes in its type">([](auto m) {
      return has_no_kernel(m) && detail::data_type(m.graph(), m.root()).element != dtype::float64;
    });

template <const auto& Rule> inline constexpr auto if_missing = only_if(Rule, could_be_run);

inline constexpr auto sorts_floats = guard<"the runtime has TOPK_V2 for this graph">([](auto m) {
  return !detail::needs_static_graph(m.template options<target>(), m.graph(), builtin::topk_v2);
});

inline constexpr auto sort_floats_instead = only_if(sort_in_limbs, sorts_floats);

// linear(x, w, b) → x @ wᵀ + b
inline constexpr rule linear_by_matmul{
    "linear-by-matmul", where(linear(x, w, maybe(bias)), is_whole), [](auto m) {
      const expr rows = expr_of(m, x).unsqueeze(0);
      const expr product = rows.apply(matmul_op{false, true}, m[w]).squeeze(0);
      return (m[bias] ? product + expr_of(m, bias) : product).id();
    }};

template <const auto&... Rules>
using decompose_missing_by =
    tensor::functional_rewrite<"decompose-missing", decompose_small_power, if_missing<Rules>...>;

} // namespace rules

struct decompose_missing
    : rules::decompose_missing_by<
          rules::decompose_function, rules::decompose_clamp, rules::choose_by_product,
          rules::decompose_slice, rules::decompose_pad, rules::expand_by_sum, rules::move_in_limbs,
          rules::min_by_max, rules::reduce_in_pairs, rules::decompose_scan,
          rules::argmax_by_comparing, rules::top_k_along_last, rules::sort_floats_instead,
          rules::top_k_by_comparing, rules::decompose_gather, rules::decompose_safe_softmax,
          rules::softmax_along_last, rules::decompose_log_softmax, rules::linear_by_matmul,
          rules::matmul_by_sum> {
  static constexpr std::string_view summary = "Builds what the runtime lacks from what it has";
};

}
