// Makes RELU, RELU6 and RELU_N1_TO_1 an option of the operator before them.
#pragma once
#include <graft/circle/passes/lower_operators.hpp>

namespace graft::inline v0::circle {
namespace detail {

/// XNNPACK has no PADV2, so one would cut its part of the graph in two.
inline rewrite_result pool_on_zeros(const builtin_op& pool, const root_expr& y, const expr& x,
                                    const expr& amounts) {
  const builtin_op& maker = *builtin_at(x.graph(), x.id());
  const activation last = maker.has_option(option::fused_activation.name)
                              ? maker.options[option::fused_activation]
                              : activation::none;
  if (last != activation::relu && last != activation::relu6)
    return decline("the image may be negative");
  const std::vector<std::int64_t> margins =
      constant_of(x.graph(), amounts)->get().to_vector<std::int64_t>();
  const std::array<std::int64_t, 4> window{1, pool.options[option::filter_height],
                                           pool.options[option::filter_width], 1};
  for (std::size_t i = 0; i < margins.size(); ++i)
    if (margins[i] >= window.at(i / 2) || pool.options[option::padding] != padding_mode::valid)
      return decline("a window may hold nothing but padding");
  return y.on({make_builtin(builtin::pad, y.operand(0).type(), {x, amounts})});
}

} // namespace detail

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

// MAX_POOL_2D(PADV2(x, -∞)) → MAX_POOL_2D(PAD(x)), if x has been through a RELU
inline constexpr rule pool_on_zeros{
    "pool-on-zeros",
    builtins::max_pool_2d[outer](
        builtins::padv2(as(x, any_builtin(many(xs))), as(y, constant(any)), number<"-inf">)),
    by<detail::pool_on_zeros>(outer, x, y)};

} // namespace rules

struct fuse_activation
    : rewrite_pass<"fuse-activation", rules::take_in_activation, rules::activate_first,
                   rules::join_reshapes, rules::pool_on_zeros> {
  static constexpr std::string_view summary =
      "Moves relu, relu6 and clamp(-1, 1) into the operator before them";
  using needs = list<lowered>;
};

}
