// Turns an operator between DEQUANTIZE and QUANTIZE into one on integers.
#pragma once
#include <graft/circle/passes/detail/integer_layers.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline bool only_copies(const builtin_op& op) {
  return record_of(op.code)->copies && op.options[option::fused_activation] == activation::none;
}

inline rewrite_result move_integers(const target& runtime, const builtin_op& op,
                                    const root_expr& y) {
  std::vector<stored_tensor> operands = stored_operands(y);
  const stored_tensor x = operands[0];
  const dtype element = x.data.element();
  if (!x.is_per_tensor() || !runtime->runs_quantized(op.code, element))
    return decline("the runtime has no integer ", op.code, " for this operand");
  if (op.code == builtin::padv2)
    operands[2] = {x.data.scalar(lowest_integer(element)), x.quantization};
  return make_dequantize(make_quantized(op, operands, element, x.quantization), x.quantization);
}

/// What a kernel on integers asks of its operands, given the quantisation of its result.
using integer_kernel = bool (*)(std::span<const stored_tensor> operands, const grid& result);

inline bool suits_sum(std::span<const stored_tensor> operands, const grid& result) {
  return std::ranges::all_of(operands, [&](const stored_tensor& x) {
    return is_within(x.scale() / result.scales[0], 0x1p-10, 0x1p8);
  });
}

inline bool suits_product(std::span<const stored_tensor> operands, const grid& result) {
  return is_within(operands[0].scale() * operands[1].scale() / result.scales[0], 0x1p-16, 1);
}

inline bool suits_mean(std::span<const stored_tensor> operands, const grid& result) {
  return is_within(operands[0].scale() / result.scales[0], 0x1p-8, 0x1p8);
}

inline bool suits_pool(std::span<const stored_tensor> operands, const grid& result) {
  return operands[0].quantization == result;
}

/// The first `Count` operands hold the data.
template <std::size_t Count, integer_kernel Suits>
rewrite_result compute_on_integers(const builtin_op& rounding, const builtin_op& op,
                                   const expr& floats) {
  const dtype element = rounding.results[0].element;
  const std::vector<stored_tensor> operands = stored_operands(floats);
  for (const stored_tensor& x : std::span(operands).first(Count))
    if (!x.is_per_tensor() || x.data.element() != element)
      return decline("an operand is not quantised per tensor, to the result's dtype");
  if (!Suits(std::span(operands).first(Count), rounding.result_grid()))
    return decline("the kernel cannot rescale between these parameters");
  return make_quantized(op, operands, element, rounding.result_grid());
}

inline expr quantize_first(const builtin_op& rounding, const builtin_op& op, const expr& floats,
                           const expr& x) {
  const dtype element = rounding.results[0].element;
  std::vector<stored_tensor> operands = stored_operands(floats);
  operands[0] = {make_quantize(x, element, rounding.result_grid()), rounding.result_grid()};
  return make_quantized(op, operands, element, rounding.result_grid());
}

} // namespace detail

namespace rules {

inline constexpr auto holds_integers =
    guard<"it holds integers">([](auto m) { return is_integer(m.type(m.root()).element); });

inline constexpr auto dequantized = builtins::dequantize[inner](where(x, holds_integers));

inline constexpr auto quantizes_alike = guard<"the parameters and the type stay the same">(
    [](auto m) { return m[inner].operand_grid(0) == m[outer].result_grid() && keeps_type(m); });

// QUANTIZE(DEQUANTIZE(x)) → x. The other order rounds, and stays.
inline constexpr rule drop_requantize{
    "drop-requantize", where(builtins::quantize[outer](dequantized), quantizes_alike), x};

inline constexpr auto only_copies = guard<"each element is one of the operand, or zero">(
    [](auto m) { return detail::only_copies(m[outer]); });

// MOVE(DEQUANTIZE(x)) → DEQUANTIZE(MOVE(x))
inline constexpr rule move_integers{"move-integers",
                                    where(any_builtin[outer](dequantized, many(xs)), only_copies),
                                    by<detail::move_integers>};

inline constexpr auto all_are_quantized_alike =
    guard<"all parts have the parameters and the dtype of x">([](auto m) {
      return std::ranges::all_of(m[xs], [&](value v) {
        return detail::builtin_at(m.graph(), v)->grids == m[inner].grids &&
               m.type(m.graph().operand(v, 0)).element == m.type(x).element;
      });
    });

// CONCATENATION(DEQUANTIZE(x), ...) → DEQUANTIZE(CONCATENATION(x, ...))
inline constexpr rule join_integers{
    "join-integers",
    where(builtins::concatenation(dequantized, many(xs, builtins::dequantize(any))),
          all_are_quantized_alike),
    by<detail::move_integers>};

inline constexpr auto only_max_pools_read_it = guard<"only max pools read it">([](auto m) {
  return std::ranges::all_of(m.graph().users(m.root()), [&](node_id user) {
    return detail::has_code(m.graph(), user, builtin::max_pool_2d);
  });
});

// PADV2(DEQUANTIZE(x), -∞) → DEQUANTIZE(PADV2(x, the lowest integer))
inline constexpr rule pad_integers{
    "pad-integers",
    where(builtins::padv2(dequantized, any, number<"-inf">), only_max_pools_read_it),
    by<detail::move_integers>};

inline constexpr auto has_integer_kernel =
    guard<"the runtime has it on these integers">([](auto m) {
      return m[inner].grids.empty() &&
             m.template options<target>()->runs_quantized(m[inner].code, m.type(outer).element);
    });

/// QUANTIZE of one of the operators, on these operands.
template <class... Operands> constexpr auto quantized_result_of(list<Operands...>, auto... words) {
  const auto call = [](auto word) { return word[inner](Operands{}...); };
  return where(builtins::quantize[outer](only_use(one_of(call(words)...))), has_integer_kernel);
}
inline constexpr list<decltype(many(xs))> any_operands;

// QUANTIZE(F(DEQUANTIZE(x), DEQUANTIZE(w), bias)) → F(x, w, int32 bias)
inline constexpr rule layer_on_integers{
    "compute-on-integers",
    quantized_result_of(any_operands, builtins::conv_2d, builtins::depthwise_conv_2d,
                        builtins::transpose_conv, builtins::fully_connected),
    by<detail::integer_layer>(outer, inner, inner)};

// QUANTIZE(F(DEQUANTIZE(x), ...)) → F(x, ...), for sums, products, means and pools
inline constexpr rule sum_of_integers{
    "sum-of-integers", quantized_result_of(any_operands, builtins::add, builtins::sub),
    by<detail::compute_on_integers<2, detail::suits_sum>>(outer, inner, inner)};
inline constexpr rule product_of_integers{
    "product-of-integers", quantized_result_of(any_operands, builtins::mul),
    by<detail::compute_on_integers<2, detail::suits_product>>(outer, inner, inner)};
inline constexpr rule mean_of_integers{
    "mean-of-integers", quantized_result_of(any_operands, builtins::mean),
    by<detail::compute_on_integers<1, detail::suits_mean>>(outer, inner, inner)};
inline constexpr rule pool_of_integers{
    "pool-of-integers", quantized_result_of(any_operands, builtins::average_pool_2d),
    by<detail::compute_on_integers<1, detail::suits_pool>>(outer, inner, inner)};

// QUANTIZE(MOVE(x)) → MOVE(QUANTIZE(x)), which brings it towards the layer that made x
inline constexpr rule quantize_first{
    "quantize-first",
    quantized_result_of(
        list<decltype(only_use(as(x, any_builtin(many(ys))))), decltype(many(xs))>{},
        builtins::reshape, builtins::transpose, builtins::strided_slice),
    by<detail::quantize_first>(outer, inner, inner, x)};

} // namespace rules

struct fold_quantization
    : rewrite_pass<"fold-quantization", rules::drop_requantize, rules::move_integers,
                   rules::join_integers, rules::pad_integers, rules::layer_on_integers,
                   rules::sum_of_integers, rules::product_of_integers, rules::mean_of_integers,
                   rules::pool_of_integers, rules::quantize_first> {
  static constexpr std::string_view summary =
      "Turns operators between dequantize and quantize into integer ones";
  using needs = list<lowered>;
};

}
