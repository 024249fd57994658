// Turns an operator between DEQUANTIZE and QUANTIZE into one on integers.
#pragma once
#include <graft/circle/passes/detail/integer_layers.hpp>
#include <graft/circle/passes/lower_operators.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Whether every element of the result is one of the first operand, or zero.
inline bool keeps_grid(const builtin_op& op) {
  constexpr std::array codes{builtin::reshape,       builtin::transpose, builtin::slice,
                             builtin::strided_slice, builtin::gather,    builtin::pad,
                             builtin::max_pool_2d};
  return std::ranges::find(codes, op.code) != codes.end() &&
         !op.options.flag("fused_activation_function");
}

/// A border of -inf that only max pools read may as well be the lowest number of the grid.
inline bool pads_for_max_pool(const root_expr& y) {
  const tensor_graph& g = y.graph();
  return builtin_at(g, y, builtin::padv2) && scalar_of(g, y.operand(2)) == -infinity &&
         std::ranges::all_of(g.users(y.id()), [&](node_id user) {
           return builtin_at(g, {user, 0}, builtin::max_pool_2d);
         });
}

inline expr moved_as_integers(const target& runtime, const builtin_op& op, const root_expr& y) {
  std::vector<stored_tensor> operands = stored_operands(y);
  const stored_tensor x = operands[0];
  const dtype element = x.data.element();
  if (!x.is_activation() || !runtime->runs_quantized(op.code, element))
    return {};
  const auto is_alike = [&](const stored_tensor& part) {
    return part.steps == x.steps && part.data.element() == element;
  };
  if (pads_for_max_pool(y))
    operands[2] = {x.data.scalar(lowest_integer(element)), x.steps};
  else if (!keeps_grid(op) &&
           !(op.code == builtin::concatenation && std::ranges::all_of(operands, is_alike)))
    return {};
  return make_builtin(builtin::dequantize, y.type(),
                      {make_quantized(op, operands, element, x.steps)}, {}, {x.steps, {}});
}

inline bool suits_arithmetic(builtin code, const std::vector<stored_tensor>& operands,
                             dtype element, const grid& result) {
  const auto is_stored = [&](const stored_tensor& x) {
    return x.is_activation() && x.data.element() == element;
  };
  const auto is_comparable = [&](const stored_tensor& x) {
    return is_stored(x) && is_within(x.scale() / result.scales[0], 0x1p-10, 0x1p8);
  };
  switch (code) {
  case builtin::add:
  case builtin::sub:
    return std::ranges::all_of(operands, is_comparable);
  case builtin::mul:
    return std::ranges::all_of(operands, is_stored) &&
           is_within(operands[0].scale() * operands[1].scale() / result.scales[0], 0x1p-16, 1);
  case builtin::mean:
    return is_stored(operands[0]) &&
           is_within(operands[0].scale() / result.scales[0], 0x1p-8, 0x1p8);
  case builtin::average_pool_2d:
    return is_stored(operands[0]) && operands[0].steps == result;
  default:
    return false;
  }
}

inline expr on_integers(const target& runtime, const root_expr& y, const expr& real) {
  const tensor_graph& g = y.graph();
  const builtin_op& op = *g.get_if<builtin_op>(real.id());
  const grid steps = g.get_if<builtin_op>(y.id())->result_grid();
  std::vector<stored_tensor> operands = stored_operands(real);
  if (!runtime->runs_quantized(op.code, y.element()) || !op.grids.empty())
    return {};
  switch (op.code) {
  case builtin::conv_2d:
  case builtin::depthwise_conv_2d:
  case builtin::transpose_conv:
  case builtin::fully_connected:
    return integer_layer(runtime, op, std::move(operands), y.element(), steps);
  case builtin::reshape:
  case builtin::transpose:
  case builtin::strided_slice:
    // The QUANTIZE moves on towards the layer that made the operand.
    if (const expr x = decompose::operand_of(real);
        g.use_count(x.id()) == 1 && g.is<builtin_op>(x.id())) {
      operands[0] = {
          make_builtin(builtin::quantize, x.type().with(y.element()), {x}, {}, {{}, steps}), steps};
      return make_quantized(op, operands, y.element(), steps);
    }
    return {};
  default:
    return suits_arithmetic(op.code, operands, y.element(), steps)
               ? make_quantized(op, operands, y.element(), steps)
               : expr();
  }
}

} // namespace detail

namespace rules {

inline constexpr auto is_quantize =
    guard<"it is a QUANTIZE">([](auto m) { return m[outer].code == builtin::quantize; });
inline constexpr auto is_dequantize =
    guard<"it is a DEQUANTIZE">([](auto m) { return m[inner].code == builtin::dequantize; });
inline constexpr auto dequantized = where(any_builtin[inner](x), is_dequantize);

inline constexpr auto has_same_grid = guard<"the grid and the type stay the same">(
    [](auto m) { return m[inner].operand_grid(0) == m[outer].result_grid() && keeps_type(m); });

// QUANTIZE(DEQUANTIZE(x)) → x. The other order rounds, and stays.
inline constexpr rule drop_requantize{
    "drop-requantize", where(any_builtin[outer](dequantized), is_quantize, has_same_grid), x};

// MOVE(DEQUANTIZE(x)) → DEQUANTIZE(MOVE(x))
inline constexpr rule move_integers{"move-integers", any_builtin(dequantized, many(xs)),
                                    by<detail::moved_as_integers>};

// QUANTIZE(F(DEQUANTIZE(x), DEQUANTIZE(w), bias)) → F(x, w, int32 bias)
inline constexpr rule compute_on_integers{
    "compute-on-integers", where(any_builtin[outer](only_use(any_builtin(many(xs)))), is_quantize),
    by<detail::on_integers>};

} // namespace rules

struct fold_quantization : rewrite_pass<"fold-quantization", rules::drop_requantize,
                                        rules::move_integers, rules::compute_on_integers> {
  static constexpr std::string_view summary =
      "Turns operators between dequantize and quantize into integer ones";
  using needs = list<lowered>;
};

}
