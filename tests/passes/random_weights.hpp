// Random layers on quantised weights, spelt as the arithmetic that exports hold.
#pragma once
#include "random_source.hpp"

namespace random_graphs {

/// Whole numbers from `low` on, of which there are `count`.
inline expr whole_numbers(random_source& r, const int_list& shape, std::int64_t low,
                          std::int64_t count, dtype element) {
  int_list numbers(product(shape));
  for (std::int64_t& number : numbers)
    number = low + r.below(count);
  return make_constant(r.g, array::of(shape, std::move(numbers)).to(element));
}

struct quantized_module {
  tensor_module module;
  /// What the integers take once they are packed, and how many parameters they have.
  std::int64_t code_bytes, blocks;
};

/// The weights are [rows, 2 or 3 blocks of some length], and have more than 1,024 elements.
inline quantized_module random_quantized_module(std::uint64_t seed) {
  random_source r(seed);
  const std::int64_t rows = r.pick({48, 49, 54});
  const std::int64_t blocks = r.pick({2, 3});
  const std::int64_t length = r.pick({16, 32, 64, 18, 33});
  const std::int64_t width = blocks * length, levels = r.pick({16, 16, 256});
  const bool is_signed = r.one_in(2);
  const dtype real = r.one_in(6) ? dtype::float16 : dtype::float32;
  const std::int64_t lowest = is_signed ? -levels / 2 : 0;
  const int_list counts = r.pick<int_list>(
      {{1, 1, 1}, {rows, 1, 1}, {rows, blocks, 1}, {rows, blocks, 1}, {1, blocks, 1}});

  expr w = whole_numbers(r, {rows, blocks, length}, lowest, levels,
                         is_signed ? dtype::int8 : dtype::uint8)
               .cast(real);
  if (!is_signed || r.one_in(3))
    w = w - whole_numbers(r, r.one_in(2) ? counts : int_list{}, lowest + levels / 2 - 2, 4, real);
  const expr steps = whole_numbers(r, counts, r.one_in(5) ? -4 : 1, 900, dtype::float32);
  w = (w * (steps / (r.pick({8192, 8191}) * levels)).cast(real)).reshape({rows, width});

  const size_expr tokens = r.pick<size_expr>({1, 3, size_expr::symbol("n", {1, 5})});
  const auto input = [&](dtype element, const dimensions& shape) {
    return expr(r.g, r.g.input("x", {element, shape}));
  };
  expr y;
  switch (r.below(5)) {
  case 0:
    y = input(real, {tokens, rows}).matmul(w);
    break;
  case 1:
    y = w.take(0, input(dtype::int64, {2, tokens}) + 44);
    y = r.one_in(2) ? y.apply(unary::tanh).apply(linear_op{}, w) : y;
    break;
  case 2:
    y = input(real, {1, blocks, 2, length + 1})
            .apply(conv_op{{1, 1}, {0, 0}, {0, 0}, {1, 1}, 1},
                   w.reshape({rows, blocks, 1, length}));
    break;
  default:
    y = input(real, {tokens, width});
    y = y.apply(linear_op{}, w, r.one_in(2) ? whole_numbers(r, {rows}, -2, 5, real) : expr());
  }
  r.g.output("y", y);
  r.g.compact();
  return {tensor_module(std::move(r.g)), rows * width / (levels == 16 ? 2 : 1), product(counts)};
}

/// How an export simulates a dynamic-range layer.
struct simulation {
  bool is_symmetric = false;
  /// With the product in int32, as torchao's Int8DynamicActivationInt8WeightConfig has it.
  bool sums_integers = false;
  bool adds_128 = false;
  /// Any other values make a lookalike, which computes something else.
  double steps = 255, share_of_range = 1, sums_factor = 1;
};

/// An embedding, whose table is also the weights of the layer if `is_tied`.
inline tensor_module simulated_layer(const simulation& how, bool is_tied = false) {
  constexpr std::int64_t rows = 40, width = 32;
  constexpr double infinity = HUGE_VAL;
  random_source r(7);
  const expr codes = whole_numbers(r, {rows, width}, -127, 255, dtype::int8);
  const expr scales = whole_numbers(r, {rows}, 500, 500, dtype::float32) / 1e5;
  const expr zeros = make_full(r.g, {dtype::int32, {rows}}, 0);
  const expr w = codes.apply(dequantize_op{dtype::float32, 0}, scales, zeros);
  const expr x = is_tied ? w.take(0, r.g.input("ids", {dtype::int64, {3}}))
                         : expr(r.g, r.g.input("x", {dtype::float32, {3, width}}));
  const expr seen = how.share_of_range == 1 ? x : x * how.share_of_range;
  const expr low = seen.reduce(reduction::min, {1}, true).clamp(-infinity, 0);
  const expr high = seen.reduce(reduction::max, {1}, true).clamp(0, infinity);
  const expr scale = (how.is_symmetric ? (-low).apply(binary::maximum, high) / (how.steps / 2)
                                       : (high - low) / how.steps)
                         .clamp(1e-7, infinity);
  const expr zero =
      how.is_symmetric ? x.scalar(0) : (-128 - (low / scale).apply(unary::round)).clamp(-128, 127);
  const expr q = ((x * (1 / scale)).apply(unary::round) + zero).clamp(-128, 127).cast(dtype::int8);
  expr y = ((q.cast(dtype::float32) - zero) * scale).apply(linear_op{}, w);
  if (how.sums_integers) {
    const expr factors = codes.transpose(0, 1).cast(dtype::int32);
    const expr totals = factors.reduce(reduction::sum, {0}) * how.sums_factor;
    const expr raised = (q.cast(dtype::int32) + 128).cast(dtype::uint8).cast(dtype::int32);
    y = how.adds_128 ? raised.matmul(factors) : q.cast(dtype::int32).matmul(factors);
    y = (how.adds_128 ? y - totals * 128 : y).cast(dtype::float32) * scale;
    const expr offsets = zero * scale;
    y = (how.is_symmetric ? y : y - offsets * totals.cast(dtype::float32)) * scales;
  }
  r.g.output("y", y);
  r.g.compact();
  return tensor_module(std::move(r.g));
}

inline std::vector<tensor_module> simulated_layers() {
  std::vector<tensor_module> all{simulated_layer({}, true)};
  for (const bool is_symmetric : {false, true})
    for (const auto& [sums_integers, adds_128] :
         {std::pair{false, false}, {true, false}, {true, true}})
      all.push_back(simulated_layer({is_symmetric, sums_integers, adds_128}));
  return all;
}

} // namespace random_graphs
