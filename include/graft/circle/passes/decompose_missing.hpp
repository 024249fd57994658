// Replaces the simple operators that have no kernel, in any type that holds their operands.
#pragma once
#include <graft/circle/passes/detail/scatters.hpp>
#include <graft/passes/decompose.hpp>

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

inline constexpr auto lacks_top_k =
    guard<"the runtime has no kernel for it, or none for a dynamic count">([](auto m) {
      return could_be_run(m) ||
             (!m.template options<target>()->computed_top_k && !m[outer].k.is_static());
    });

inline constexpr auto sort_by_comparing = only_if(top_k_by_comparing, lacks_top_k);

// scatter(x, indices, source) → x + SCATTER_ND(indices, source), if it adds. Otherwise
// SPARSE_TO_DENSE tells each position which write is its last
inline constexpr rule scatter_by_kernel{"scatter-by-kernel", scatter(x, y, z),
                                        by<detail::scatter_by_kernel>};

template <const auto&... Rules>
tensor::functional_rewrite<"decompose-missing", decompose_small_power, if_missing<Rules>...,
                           sort_by_comparing>
    decompose_missing_by(rule_list<Rules...>);

inline constexpr auto simple_decompositions =
    rule_list<decompose_function, decompose_clamp, choose_by_product, decompose_slice,
              decompose_pad, expand_by_sum, move_in_limbs, min_by_max, reduce_in_pairs,
              decompose_scan, argmax_by_comparing, top_k_along_last, sort_floats_instead,
              decompose_gather, scatter_by_kernel, decompose_scatter, linear_by_matmul,
              matmul_by_sum>{} +
    softmaxes;

} // namespace rules

struct decompose_missing : decltype(rules::decompose_missing_by(rules::simple_decompositions)) {
  static constexpr std::string_view summary = "Builds what the runtime lacks from what it has";
};

}
