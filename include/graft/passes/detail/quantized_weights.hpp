// Quantized weights as one thing, whichever operator holds them, and how they are moved.
#pragma once
#include <graft/passes/rules.hpp>

#include <numeric>

namespace graft::inline v0::tensor {
namespace detail {

inline bool all_elements(const array& numbers, const std::function<bool(double)>& holds) {
  const array each =
      repeats_one_element(numbers) ? numbers.reshaped({numbers.size()}).at(0, 0) : numbers;
  return std::ranges::all_of(each.to_vector<double>(), holds);
}

inline bool all_equal(const array& numbers, double wanted) {
  return all_elements(numbers, [=](double number) { return number == wanted; });
}

inline double first_element(const array& numbers) {
  array corner = numbers;
  while (corner.rank() > 0)
    corner = corner.at(0, 0);
  return corner.item<double>();
}

inline bool are_steps(const array& scales) {
  return all_elements(scales,
                      [](double scale) { return std::isnormal(float(scale)) && scale > 0; });
}

/// (codes - zero point) * scale, as `dequantize_blocks_op` describes it. No block is longer than
/// its axis, so one scale for the tensor or for each channel is a matter of `block`.
struct quantized_weights {
  lazy_array codes;
  array scales;
  array zero_points;
  int_list block;
  bool dynamic = false;

  /// The codes as they are.
  static quantized_weights unscaled(const lazy_array& codes) {
    const int_list ones(codes.shape().size(), 1);
    return {codes, array::full(dtype::float32, ones, 1), array::full(dtype::int32, ones, 0),
            codes.shape()};
  }

  const int_list& shape() const { return codes.shape(); }
  std::int64_t rank() const { return std::ssize(block); }
  bool is_per_tensor() const { return scales.size() == 1; }
  bool is_symmetric() const { return all_equal(zero_points, 0); }
  /// Whether the codes are the weights themselves.
  bool is_unscaled() const { return all_equal(scales, 1) && is_symmetric(); }
  bool has_byte_zero_points() const {
    return all_elements(zero_points, [](double zero) { return zero >= -128 && zero < 128; });
  }

  /// The axis along which each position has its own scale, if they vary along no other.
  std::optional<std::int64_t> channel_axis() const {
    for (std::int64_t axis = 0; axis < rank(); ++axis)
      if (block[axis] == 1 && scales.size(axis) == scales.size() && !is_per_tensor())
        return axis;
    return std::nullopt;
  }
  bool has_blocks() const { return !is_per_tensor() && !channel_axis(); }

  /// The same weights, with their parameters repeated for smaller blocks. Each of those must lie
  /// within a present one.
  quantized_weights refined(const int_list& finer) const {
    quantized_weights split = *this;
    for (std::int64_t axis = 0; axis < rank(); ++axis)
      for (array* numbers : {&split.scales, &split.zero_points})
        *numbers = repeated_in_blocks(*numbers, axis, block[axis] / finer[axis],
                                      (shape()[axis] + finer[axis] - 1) / finer[axis]);
    split.block = finer;
    return split;
  }
};

/// The weights that `rules::any_weights` has matched.
inline quantized_weights weights_of(expr v) {
  const tensor_graph& g = v.graph();
  v = {v.graph(), rules::look_through(g, v, words::cast(captures::x))};
  const auto data = [&](std::size_t i) { return *constant_of(g, g.operand(v.id(), i)); };
  quantized_weights found{data(0), data(1).get(), data(2).get(), data(0).shape()};
  if (const auto* blocks = g.get_if<dequantize_blocks_op>(v.id())) {
    for (std::int64_t axis = 0; axis < found.rank(); ++axis)
      found.block[axis] = std::min(found.block[axis], blocks->block[axis]);
    found.dynamic = blocks->dynamic;
    return found;
  }
  int_list counts(found.block.size(), 1);
  if (const auto axis = op_at<dequantize_op>(g, v.id()).axis)
    counts[*axis] = std::exchange(found.block[*axis], 1);
  found.scales = found.scales.reshaped(counts);
  found.zero_points = found.zero_points.reshaped(counts);
  return found;
}

/// A `dequantize_blocks` of other `codes`, which have the same shape.
inline expr make_blocks(const quantized_weights& weights, const expr& codes) {
  const double first = first_element(weights.zero_points);
  const array zero_points =
      all_equal(weights.zero_points, first)
          ? array::scalar(dtype::int32, first).expanded(weights.zero_points.shape())
          : weights.zero_points;
  const expr scale = make_constant(codes.graph(), weights.scales);
  return codes.apply(dequantize_blocks_op{weights.block, weights.dynamic}, scale,
                     make_constant(codes.graph(), zero_points));
}

/// In float32. It is a `dequantize`, which integer layers take too, wherever that can say it.
inline expr make_weights(tensor_graph& g, const quantized_weights& weights) {
  const expr codes = make_constant(g, weights.codes);
  if (weights.dynamic || weights.has_blocks() || !is_integer(codes.element()) ||
      !are_steps(weights.scales))
    return make_blocks(weights, codes);
  const int_list shape = weights.is_per_tensor() ? int_list{} : int_list{weights.scales.size()};
  const expr scale = make_constant(g, weights.scales.reshaped(shape));
  return codes.apply(dequantize_op{dtype::float32, weights.channel_axis()}, scale,
                     make_constant(g, weights.zero_points.reshaped(shape)));
}

/// What `move` makes of a constant, as a view or a recipe.
inline lazy_array moved_codes(const lazy_array& codes, const std::function<expr(expr)>& move) {
  tensor_graph scratch;
  const expr moved = move(make_constant(scratch, codes));
  return folded(scratch, moved).value();
}

inline quantized_weights permuted(const quantized_weights& w, const int_list& axes) {
  return {moved_codes(w.codes, [&](const expr& codes) { return codes.permute(axes); }),
          w.scales.permuted(axes), w.zero_points.permuted(axes), reorder(w.block, axes), w.dynamic};
}

/// The blocks that hold the same elements after a reshape, if there are such. In row-major order,
/// runs of blocks and runs within a block alternate, and an axis may have only one of each, in
/// turn.
inline std::optional<int_list> reshaped_block(const quantized_weights& w, const int_list& shape) {
  struct run {
    std::int64_t length;
    bool crosses_blocks;
  };
  std::vector<run> runs;
  for (std::int64_t axis = w.rank(); axis-- > 0;) {
    if (w.shape()[axis] % w.block[axis] != 0)
      return std::nullopt;
    for (const run next : {run{w.block[axis], false}, run{w.scales.size(axis), true}})
      if (!runs.empty() && runs.back().crosses_blocks == next.crosses_blocks)
        runs.back().length *= next.length;
      else if (next.length > 1)
        runs.push_back(next);
  }
  int_list block;
  for (std::int64_t rest : shape)
    for (block.push_back(1); rest > 1;) {
      run& outermost = runs.back();
      const std::int64_t taken = std::min(rest, outermost.length);
      if (std::max(rest, outermost.length) % taken != 0 ||
          (outermost.crosses_blocks && block.back() > 1))
        return std::nullopt;
      block.back() *= outermost.crosses_blocks ? 1 : taken;
      rest /= taken;
      outermost.length /= taken;
      if (outermost.length == 1)
        runs.pop_back();
    }
  return block.empty() ? std::nullopt : std::optional(block);
}

inline std::optional<quantized_weights> reshaped(const quantized_weights& w,
                                                 const int_list& shape) {
  if (shape == w.shape())
    return w;
  const std::optional<int_list> block = reshaped_block(w, shape);
  if (!block)
    return std::nullopt;
  const dimensions sizes = to_dimensions(shape);
  const int_list counts = fixed_shape(block_counts(sizes, *block));
  return quantized_weights{
      moved_codes(w.codes, [&](const expr& codes) { return codes.reshape(sizes); }),
      w.scales.reshaped(counts), w.zero_points.reshaped(counts), *block, w.dynamic};
}

/// Nothing for a slice that is dynamic or empty, or that shifts the blocks.
inline std::optional<quantized_weights> sliced(quantized_weights w, const slice_op& cut) {
  if (!cut.start.is_static() || cut.length.known().value_or(0) == 0)
    return std::nullopt;
  const std::int64_t start = cut.start.fixed(), length = cut.length.fixed();
  std::int64_t& block = w.block[cut.axis];
  if (w.scales.size(cut.axis) > 1) {
    if (block > 1 && (cut.step != 1 || start % block != 0))
      return std::nullopt;
    for (array* numbers : {&w.scales, &w.zero_points})
      *numbers = numbers->sliced(cut.axis, start / block, (length + block - 1) / block, cut.step);
  }
  block = std::min(block, length);
  w.codes = moved_codes(w.codes, [&](const expr& codes) { return codes.apply(cut); });
  return w;
}

inline expr permute_weights(const permute_op& op, const expr& w) {
  return make_weights(w.graph(), permuted(weights_of(w), op.axes)).cast(w.element());
}

inline rewrite_result reshape_weights(const reshape_op& op, const expr& w) {
  const auto moved =
      is_static(op.shape) ? reshaped(weights_of(w), fixed_shape(op.shape)) : std::nullopt;
  if (!moved)
    return decline("it would scatter the weights that share a scale");
  return make_weights(w.graph(), *moved).cast(w.element());
}

inline rewrite_result slice_weights(const slice_op& op, const expr& w) {
  const auto moved = sliced(weights_of(w), op);
  if (!moved)
    return decline("it is dynamic, or cuts the blocks elsewhere than at their start");
  return make_weights(w.graph(), *moved).cast(w.element());
}

} // namespace detail

namespace rules {

inline constexpr auto holds_weights =
    guard<"it has axes and elements, in floats of at most 32 bits">([](auto m) {
      const tensor_type& type = m.type(m.root());
      return type.rank() > 0 && type.count() != 0 && is_floating(type.element) &&
             type.element != dtype::float64;
    });

inline constexpr auto stored_weights =
    where(one_of(dequantize(constant(any), constant(any), constant(any)),
                 dequantize_blocks(constant(any), constant(any), constant(any))),
          holds_weights);

inline constexpr auto float32_weights = where(stored_weights, is_float32);

/// Quantized weights, in float32 or rounded to a half type.
inline constexpr auto any_weights =
    one_of(stored_weights, where(cast(stored_weights), holds_weights));

} // namespace rules
}
