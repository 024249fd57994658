// Computes a bfloat16 checkpoint in float32 throughout. The two types have one range, and around
// trained weights the last bits are open anyway, so only precision is gained.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {
namespace detail {

/// Whether it is a matrix of weights that are bfloat16 or quantized, in any float type.
inline bool is_narrow_matrix(const tensor_graph& g, value v) {
  v = v ? rules::look_through(g, v, cast(captures::x)) : v;
  if (v && g.op(v).has<decompresses>())
    return g.operand_count(v) > 0 && constant_of(g, g.operand(v, 0)) != nullptr;
  const lazy_array* data = constant_of(g, v);
  return data != nullptr && data->element() == dtype::bfloat16 &&
         std::ranges::count_if(data->shape(), [](std::int64_t size) { return size > 1; }) > 1;
}

struct follows_narrow_weights : forward_analysis<"tensor.follows-narrow-weights", bool> {
  static bool transfer(const tensor_graph& g, value v, variadic<bool> operands) {
    return is_narrow_matrix(g, v) ||
           std::find(operands.begin(), operands.end(), true) != operands.end();
  }
};

struct meets_narrow_weights : backward_analysis<"tensor.meets-narrow-weights", bool> {
  static bool transfer(const tensor_graph& g, node_id user, std::size_t, variadic<bool> results) {
    return std::find(results.begin(), results.end(), true) != results.end() ||
           std::ranges::any_of(g.operands(user), [&](value v) { return is_narrow_matrix(g, v); });
  }
  static bool join(bool a, bool b) { return a || b; }
};

} // namespace detail

namespace rules {

inline constexpr auto rounds_near_weights =
    guard<"it rounds to bfloat16 before or behind weights of that type">([](auto m) {
      return m.type(m.root()).element == dtype::bfloat16 && m.type(x).element == dtype::float32 &&
             (fact_of<detail::follows_narrow_weights>(m, m[x]) ||
              fact_of<detail::meets_narrow_weights>(m, m.root()));
    });

// float(bfloat16(x)) → x
inline constexpr rule skip_rounding{
    "skip-rounding", where(cast(where(cast(x), rounds_near_weights)), is_float32), x};

} // namespace rules

/// It follows widen-floats, which leaves such a pair of casts after each operator.
struct skip_bfloat16_rounding : functional_rewrite<"skip-bfloat16-rounding", rules::skip_rounding> {
  static constexpr std::string_view summary =
      "Leaves out the rounding after each operator of a bfloat16 checkpoint";
};

}
