// Recognises the activations of the form x * gate(x), where they are decomposed or written out.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// x * σ(x) → silu(x)
inline constexpr rule silu_written_out{"silu-written-out", mul(x, only_use(sigmoid(x))), silu(x)};

inline constexpr auto is_relu6 =
    guard<"the bounds are 0 and 6">([](auto m) { return m[inner].low == 0 && m[inner].high == 6; });

inline constexpr auto hard_gate = only_use(where(clamp[inner](add(x, number<"3">)), is_relu6));

// x * relu6(x + 3) / 6 → hardswish(x)
inline constexpr rule hardswish_written_out{
    "hardswish-written-out",
    where(one_of(div(only_use(mul(x, hard_gate)), number<"6">),
                 mul(x, only_use(div(hard_gate, number<"6">)))),
          keeps_type),
    hardswish(x)};

/// ½x * (1 + curve), with the half on either factor.
constexpr auto gated_by(auto curve) {
  constexpr auto half = number<"0.5">;
  const auto gate = only_use(add(one, only_use(curve)));
  return where(one_of(mul(mul(x, half), gate), mul(x, only_use(mul(gate, half)))), keeps_type);
}

// ½x * (1 + erf(x / √2)) → gelu(x)
inline constexpr rule gelu_written_out{
    "gelu-written-out", gated_by(erf(div(x, number<"1.4142135623730951">))), gelu(x)};

inline constexpr auto cubic = add(x, mul(number<"0.044715">, pow(x, number<"3">)));

// ½x * (1 + tanh(√(2/π) * (x + 0.044715x³))) → gelu_tanh(x)
inline constexpr rule gelu_tanh_written_out{
    "gelu-tanh-written-out", gated_by(tanh(mul(number<"0.7978845608028654">, cubic))),
    gelu_tanh(x)};

} // namespace rules

struct fuse_gated_activations
    : functional_rewrite<"fuse-gated-activations", rules::silu_written_out,
                         rules::hardswish_written_out, rules::gelu_written_out,
                         rules::gelu_tanh_written_out> {
  static constexpr std::string_view summary =
      "Recognises SiLU, hardswish and GELU that are written out";
};

}
