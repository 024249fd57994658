// Makes RELU, RELU6 and RELU_N1_TO_1 an option of the operator before them.
#pragma once
#include <graft/circle/passes/lower_operators.hpp>

namespace graft::inline v0::circle {
namespace rules {

constexpr auto activation_of(auto operand) {
  return one_of(builtins::relu[outer](operand), builtins::relu6[outer](operand),
                builtins::relu_n1_to_1[outer](operand));
}

inline constexpr auto can_take_activation =
    guard<"it can have an activation, and has none">([](auto m) {
      const packed_op* weights =
          m[xs].size() > 1 ? detail::packed_at(m.graph(), m[xs][1]) : nullptr;
      // GGML's kernels would pass over it.
      return !(weights != nullptr && detail::is_ggml(weights->encoding)) &&
             m[inner].has_option(option::fused_activation.name) &&
             m[inner].options[option::fused_activation] == activation::none;
    });

// RELU(F(xs)) → F(xs){RELU}
inline constexpr rule take_in_activation{
    "take-in-activation",
    activation_of(only_use(where(any_builtin[inner](many(xs)), can_take_activation))), [](auto m) {
      builtin_op fused = m[inner];
      fused.options.set(option::fused_activation(
          std::get<activation>(detail::record_of(m[outer].code)->meaning)));
      return m.make(fused, xs);
    }};

inline constexpr auto x_from_builtin = only_use(as(x, any_builtin(many(xs))));

// RELU(RESHAPE(x)) → RESHAPE(RELU(x)), which brings it to the operator that made x
inline constexpr rule activate_first{
    "activate-first",
    activation_of(only_use(one_of(builtins::reshape[inner](x_from_builtin, y),
                                  builtins::transpose[inner](x_from_builtin, y)))),
    [](auto m) {
      return m.make(m[inner], make_builtin(m[outer].code, m.type(x), {expr_of(m, x)}).id(), y);
    }};

// RESHAPE(RESHAPE(x), s) → RESHAPE(x, s), where an activation lay between the two
inline constexpr rule join_reshapes{"join-reshapes",
                                    builtins::reshape[outer](builtins::reshape(x, any), y),
                                    any_builtin[outer](x, y)};

} // namespace rules

struct fuse_activation : rewrite_pass<"fuse-activation", rules::take_in_activation,
                                      rules::activate_first, rules::join_reshapes> {
  static constexpr std::string_view summary =
      "Moves relu, relu6 and clamp(-1, 1) into the operator before them";
  using needs = list<lowered>;
};

}
