// Makes RELU, RELU6 and RELU_N1_TO_1 an option of the operator before them.
#pragma once
#include <graft/circle/passes/lower_operators.hpp>

namespace graft::inline v0::circle {

namespace rules {

inline constexpr auto is_activation = guard<"it is one of the three activations">(
    [](auto m) { return detail::activation_of(m[outer].code) != nullptr; });

inline constexpr auto can_take_activation =
    guard<"it can have an activation, and has none">([](auto m) {
      return m[inner].has_option("fused_activation_function") &&
             !m[inner].options.flag("fused_activation_function");
    });

// RELU(F(xs)) → F(xs){RELU}
inline constexpr rule take_in_activation{
    "take-in-activation",
    where(any_builtin[outer](only_use(where(any_builtin[inner](many(xs)), can_take_activation))),
          is_activation),
    [](auto m) {
      builtin_op fused = m[inner];
      fused.options.set({"fused_activation_function", detail::activation_of(m[outer].code)->fused});
      return m.make(fused, xs);
    }};

inline constexpr auto only_rearranges = guard<"it is a RESHAPE or a TRANSPOSE">([](auto m) {
  return m[inner].code == builtin::reshape || m[inner].code == builtin::transpose;
});

// RELU(RESHAPE(x)) → RESHAPE(RELU(x)), which brings it to the operator that made x
inline constexpr rule activate_first{
    "activate-first",
    where(any_builtin[outer](only_use(where(any_builtin[inner](only_use(x), y), only_rearranges))),
          is_activation),
    [](auto m) -> replacement {
      if (!m.graph().template is<builtin_op>(m[x]))
        return decline;
      return m.make(m[inner], make_builtin(m[outer].code, m.type(x), {expr_of(m, x)}).id(), y);
    }};

inline constexpr auto are_reshapes = guard<"both are a RESHAPE">(
    [](auto m) { return m[inner].code == builtin::reshape && m[outer].code == builtin::reshape; });

// RESHAPE(RESHAPE(x), s) → RESHAPE(x, s), where an activation lay between the two
inline constexpr rule join_reshapes{
    "join-reshapes", where(any_builtin[outer](any_builtin[inner](x, any), y), are_reshapes),
    any_builtin[outer](x, y)};

} // namespace rules

struct fuse_activation : rewrite_pass<"fuse-activation", rules::take_in_activation,
                                      rules::activate_first, rules::join_reshapes> {
  static constexpr std::string_view summary =
      "Moves relu, relu6 and clamp(-1, 1) into the operator before them";
  using needs = list<lowered>;
};

}
