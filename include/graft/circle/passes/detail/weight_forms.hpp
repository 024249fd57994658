// The forms in which a runtime takes quantised weights: for its dynamic-range kernels, which are
// fast, and as plain integers that the file scales, which is exact.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/decompose/rounding.hpp>
#include <graft/passes/detail/centered_weights.hpp>

namespace graft::inline v0::circle::detail {

using tensor::detail::all_equal, tensor::detail::centered, tensor::detail::centered_weights,
    tensor::detail::moved_codes, tensor::detail::quantized_weights, tensor::detail::weights_of;

/// The codes of a matrix, with zeros after each row up to a multiple of `unit`.
inline lazy_array padded_rows(const lazy_array& codes, std::int64_t unit) {
  return moved_codes(codes,
                     [=](const expr& all) { return all.pad(1, 0, floor_mod(-all.size(1), unit)); });
}

/// A matrix as a dynamic-range kernel takes it. Its rows may have grown.
struct kernel_form {
  weight_encoding encoding;
  quantized_weights weights;
  /// What each row is still to be multiplied by, if anything.
  std::optional<array> row_factors{};
  bool is_exact = true;
};

/// Blocks have float16 scales. If a row's are out of that range, each row gives up a power of two.
inline kernel_form with_half_scales(weight_encoding encoding, quantized_weights w) {
  const std::int64_t rows = w.scales.size(0), count = w.scales.size(1);
  std::vector<float> scales = w.scales.to_vector<float>(), factors;
  bool fits = true;
  for (std::int64_t row = 0; row < rows; ++row) {
    float largest = 0;
    for (const float scale : std::span(scales).subspan(row * count, count))
      largest = std::max(largest, std::abs(scale));
    fits = fits && (largest == 0 || (largest >= 0x1p-14F && largest <= 0x1p15F));
    factors.push_back(std::isnormal(largest) ? std::ldexp(1.0F, std::ilogb(largest)) : 1);
  }
  bool is_exact = true;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const float wanted = fits ? scales[i] : scales[i] / factors[i / count];
    scales[i] = std::max(float(float16(wanted)), wanted > 0 ? 0x1p-24F : -HUGE_VALF);
    is_exact = is_exact && scales[i] == wanted;
  }
  w.scales = array::of({rows, count}, std::move(scales));
  return {encoding, std::move(w),
          fits ? std::nullopt : std::optional(array::of({rows}, std::move(factors))), is_exact};
}

/// Nothing unless a kernel takes the matrix. None reads zero points rightly.
inline std::optional<kernel_form> kernel_form_of(const target& runtime,
                                                 const quantized_weights& given) {
  const auto rows = given.rank() == 2 && tensor::detail::is_byte(given.codes.element())
                        ? tensor::detail::as_rows(given)
                        : std::nullopt;
  if (!rows)
    return std::nullopt;
  centered_weights w = centered(*rows);
  const weight_kernels& has = runtime->weights;
  const bool in_blocks = w.scales.size(1) > 1;
  if (!w.is_symmetric() || (in_blocks && w.block[1] % ggml_block != 0))
    return std::nullopt;
  if (has.ggml) {
    w.codes = padded_rows(w.codes, ggml_block);
    w.block[1] = in_blocks ? w.block[1] : w.shape()[1];
    return with_half_scales(w.bits == 4 ? weight_encoding::q4_0 : weight_encoding::q8_0,
                            w.refined({1, ggml_block}));
  }
  const bool as_int4 = w.bits == 4 && has.int4;
  if (!has.dynamic_range || !tensor::detail::are_steps(w.scales) ||
      (in_blocks && !(as_int4 && has.int4_blocks)))
    return std::nullopt;
  w.codes = padded_rows(w.codes, in_blocks ? w.block[1] : as_int4 ? 2 : 1);
  if (in_blocks)
    return with_half_scales(weight_encoding::int4, w);
  w.block[1] = w.shape()[1];
  return kernel_form{as_int4 ? weight_encoding::int4 : weight_encoding::int8, w};
}

inline weight_encoding byte_encoding(const target& runtime) {
  return runtime->quantized_types.has(dtype::int8) ? weight_encoding::int8 : weight_encoding::uint8;
}

inline expr unpacked(const expr& weights) {
  return make_builtin(builtin::dequantize, weights.type(), {weights});
}

/// Rows of a packed matrix, as floats. `ids` is an int32 vector.
inline expr looked_up(const target& runtime, weight_encoding encoding, const quantized_weights& w,
                      const expr& ids) {
  const expr table = make_packed(ids.graph(), encoding, w);
  const tensor_type rows = table.type().with(dimensions{ids.size(0), table.size(1)});
  if (runtime->find(builtin::embedding_lookup))
    return make_builtin(builtin::embedding_lookup, rows, {ids, table});
  if (is_ggml(encoding))
    return make_builtin(builtin::gather, rows, {table, ids});
  if (encoding == weight_encoding::int4 || !w.is_per_tensor())
    return unpacked(table).take(0, ids);
  const grid kept = grid_of(*packed_at(ids.graph(), table));
  const dtype element = encoding == weight_encoding::int8 ? dtype::int8 : dtype::uint8;
  return make_dequantize(
      make_builtin(builtin::gather, rows.with(element), {table, ids}, {}, {{}, {}, kept}), kept);
}

/// int8 codes as floats, from a tensor of as few bits as the runtime can read. If `ids` is present,
/// the codes are a matrix, and those are the rows that are wanted.
inline expr codes_as_floats(const target& runtime, tensor_graph& g, const lazy_array& codes,
                            int bits, const expr& ids = {}) {
  const bool as_ggml = bits == 4 && runtime->weights.ggml;
  const weight_encoding encoding = as_ggml                              ? weight_encoding::q4_0
                                   : bits == 4 && runtime->weights.int4 ? weight_encoding::int4
                                                                        : byte_encoding(runtime);
  if (!ids.is_present() && !as_ggml)
    return unpacked(make_packed(g, encoding, quantized_weights::unscaled(codes)));
  if (!ids.is_present()) {
    // Only a lookup unpacks Q4_0, so all rows are looked up.
    const int_list& shape = codes.shape();
    const std::int64_t rows = codes.size() / shape[0] % ggml_block == 0 ? shape[0] : 1;
    const lazy_array matrix = moved_codes(
        codes, [&](const expr& all) { return all.reshape({rows, codes.size() / rows}); });
    return codes_as_floats(runtime, g, matrix, bits, make_axes(g, axis_range(0, rows)))
        .reshape(to_dimensions(shape));
  }
  const std::int64_t unit = as_ggml ? ggml_block : encoding == weight_encoding::int4 ? 2 : 1;
  const auto table = quantized_weights::unscaled(padded_rows(codes, unit));
  return looked_up(runtime, encoding, as_ggml ? table.refined({1, ggml_block}) : table, ids)
      .slice(1, 0, codes.shape()[1]);
}

/// The weights, or their rows `ids`, by arithmetic on their codes.
inline expr scaled_codes(const target& runtime, tensor_graph& g, const centered_weights& w,
                         const expr& ids = {}) {
  const auto wanted_rows = [&](const array& numbers) {
    const expr all = make_constant(g, numbers.to(dtype::float32));
    return ids.is_present() ? all.take(0, ids) : all;
  };
  expr codes = codes_as_floats(runtime, g, w.codes, w.bits, ids);
  expr zero_points;
  if (const double first = tensor::detail::first_element(w.zero_points);
      all_equal(w.zero_points, first))
    codes = first == 0 ? codes : codes - first;
  else if (w.has_byte_zero_points())
    zero_points = codes_as_floats(runtime, g, w.zero_points.to(dtype::int8), 8, ids);
  else
    zero_points = wanted_rows(w.zero_points);
  const expr scales = all_equal(w.scales, 1) ? expr() : wanted_rows(w.scales);
  return scaled_in_blocks(codes, w.block, scales, zero_points);
}

/// For a runtime without float16. Each number is a linear function of its low byte, which its high
/// byte chooses.
inline expr halves_from_bytes(const target& runtime, tensor_graph& g, const lazy_array& halves,
                              const expr& ids = {}) {
  const auto plane = [&](std::int64_t which) {
    const auto take_bytes = [which](std::span<const array> all) {
      const int_list& shape = all[0].shape();
      return all[0].reinterpreted(dtype::int8, {all[0].size(), 2}).at(1, which).reshaped(shape);
    };
    const auto bytes = lazy_array::derived(dtype::int8, halves.shape(), message("byte ", which),
                                           {halves}, take_bytes);
    const auto flipped = moved_codes(bytes, [](const expr& codes) { return codes ^ -128; });
    return codes_as_floats(runtime, g, flipped, 8, ids) + 128;
  };
  std::vector<float> bases, steps;
  for (unsigned high = 0; high < 256; ++high) {
    std::array<float16, 2> neighbors;
    neighbors[0].bits = static_cast<std::uint16_t>(high << 8);
    neighbors[1].bits = static_cast<std::uint16_t>(high << 8 | 1);
    bases.push_back(float(neighbors[0]));
    steps.push_back(std::isfinite(bases.back()) ? float(neighbors[1]) - bases.back() : 0);
  }
  const expr high = plane(1).cast(dtype::int32);
  const expr base = make_constant(g, array::of({256}, bases)).take(0, high);
  const expr step = make_constant(g, array::of({256}, steps)).take(0, high);
  return base + step * plane(0);
}

}
