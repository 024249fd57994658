// Views of weights that are stored once, in the order of a matrix pack, whatever reads them.
#pragma once
#include <graft/support/float16.hpp>
#include <graft/vulkan/ops/streamed.hpp>

namespace graft::inline v0::vulkan {

/// The matrix [rows, columns] that a pack was made from.
struct unpack_op {
  static constexpr op_signature signature{.name = "vulkan.unpack", .operands = 1, .pure = true};
  using traits = list<tensor::decompresses>;
  BOOST_HANA_DEFINE_STRUCT(unpack_op, (std::int64_t, rows), (std::int64_t, columns));

  tensor_type infer(const tensor_type& pack) const {
    detail::check_pack(pack, pack_layout::matrix, {1, rows, 1, columns});
    return pack.with(dimensions{rows, columns});
  }
  array evaluate(const array& pack) const {
    return detail::unpacked(pack, pack_layout::matrix, {1, rows, 1, columns})
        .reshaped({rows, columns});
  }
};

/// The float32 pack of a quantised matrix, from int32 words. They hold the codes, then the scales,
/// then any zero points in 8 bits, each part from a multiple of four words on. The codes are in the
/// order of the pack, and the parameters are [rows / 4, blocks, 4]. The first of a word is lowest.
/// If it `streams`, each part is in the order of a stream instead.
struct dequantize_pack_op {
  static constexpr op_signature signature{.name = "vulkan.dequantize", .operands = 1, .pure = true};
  using traits = list<tensor::decompresses>;
  BOOST_HANA_DEFINE_STRUCT(dequantize_pack_op, (std::int64_t, rows), (std::int64_t, columns),
                           (std::int64_t, block), (std::int64_t, code_bits),
                           (std::int64_t, scale_bits), (bool, has_zero_points), (bool, streams));

  friend bool operator==(const dequantize_pack_op&, const dequantize_pack_op&) = default;

  std::int64_t row_quads() const { return ceil_div(size_expr(rows), 4).fixed(); }
  std::int64_t column_quads() const { return ceil_div(size_expr(columns), 4).fixed(); }
  std::int64_t blocks() const { return ceil_div(size_expr(columns), block).fixed(); }

  /// Where the code with this position in the pack lies, and where the parameters with this one do.
  std::int64_t code_at(std::int64_t i, std::int64_t quads) const {
    const std::int64_t unit = detail::stream_unit(code_bits);
    return streams ? detail::stream_position(i, 16 * quads / unit, unit) : i;
  }
  std::int64_t owner_at(std::int64_t i, std::int64_t count) const {
    return streams ? detail::stream_position(i, count, 4) : i;
  }
  bool can_stream() const {
    return columns % detail::stream_step == 0 && block % detail::stream_step == 0;
  }

  // Where the parts start, in words.
  std::int64_t first_scale() const { return words_for(4 * column_quads(), code_bits); }
  std::int64_t first_zero_point() const { return first_scale() + words_for(blocks(), scale_bits); }
  std::int64_t word_count() const {
    return first_zero_point() + (has_zero_points ? words_for(blocks(), 8) : 0);
  }

  tensor_type infer(const tensor_type& words) const {
    if (rows < 1 || columns < 1 || block < 4 || block % 4 != 0 ||
        (code_bits != 4 && code_bits != 8) || (scale_bits != 16 && scale_bits != 32))
      fail("it takes codes of 4 or 8 bits in blocks of whole quads, with scales of 16 or 32 bits");
    if (streams && !can_stream())
      fail("a stream needs columns and blocks in steps of ", detail::stream_step);
    tensor::check_type(&words, {dtype::int32, {word_count()}}, "the words");
    return {dtype::float32, {1, row_quads(), 1, column_quads(), 4, 4}};
  }

  array evaluate(const array& stored) const {
    const array all = stored.contiguous();
    const std::span<const std::int32_t> words = all.values<std::int32_t>();
    const auto field = [&](std::int64_t first, std::int64_t i, std::int64_t bits) {
      const auto word = static_cast<std::uint32_t>(words[first + i * bits / 32]);
      return static_cast<std::int32_t>(word << (32 - bits - i * bits % 32)) >> (32 - bits);
    };
    const std::int64_t scales = first_scale(), zero_points = first_zero_point();
    const std::int64_t quads = column_quads(), count = blocks();
    array pack(dtype::float32, {1, row_quads(), 1, quads, 4, 4});
    for (std::int64_t i = 0; float& weight : pack.writable<float>()) {
      const std::int64_t owner =
          owner_at((i / 16 / quads * count + i / 16 % quads * 4 / block) * 4 + i / 4 % 4, count);
      const std::int32_t scale = field(scales, owner, scale_bits);
      const std::int32_t zero = has_zero_points ? field(zero_points, owner, 8) : 0;
      weight = float(field(0, code_at(i++, quads), code_bits) - zero) *
               (scale_bits == 32 ? std::bit_cast<float>(scale)
                                 : float(std::bit_cast<float16>(static_cast<std::int16_t>(scale))));
    }
    return pack;
  }

  /// The operand, for int8 `codes` and the parameters [rows, blocks].
  array words_of(const array& codes, const array& scales, const array& zero_points) const {
    std::vector<std::int32_t> words(word_count());
    const auto put = [&](std::int64_t first, std::int64_t i, std::int64_t bits,
                         std::int32_t number) {
      const auto low = static_cast<std::uint32_t>(number) & (~0U >> (32 - bits));
      words[first + i * bits / 32] |= static_cast<std::int32_t>(low << i * bits % 32);
    };
    const std::int64_t quads = column_quads(), count = blocks();
    const array dense = codes.contiguous();
    const std::int8_t* code = dense.values<std::int8_t>().data();
    const std::vector<float> steps = scales.to_vector<float>();
    const std::vector<std::int32_t> zeros = zero_points.to_vector<std::int32_t>();
    const std::int64_t scales_start = first_scale(), zeros_start = first_zero_point();
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t k = 0, first = 0; k < columns; ++k) {
        first = k % 4 == 0 ? code_at((row / 4 * quads + k / 4) * 16 + row % 4 * 4, quads) : first;
        put(0, first + k % 4, code_bits, *code++);
      }
      for (std::int64_t b = 0; b < count; ++b) {
        const std::int64_t owner = owner_at((row / 4 * count + b) * 4 + row % 4, count);
        const float scale = steps[row * count + b];
        put(scales_start, owner, scale_bits,
            scale_bits == 32 ? std::bit_cast<std::int32_t>(scale) : float16(scale).bits);
        if (has_zero_points)
          put(zeros_start, owner, 8, zeros[row * count + b]);
      }
    }
    return array::of({word_count()}, std::move(words));
  }

private:
  /// For so many numbers in each row.
  std::int64_t words_for(std::int64_t count, std::int64_t bits) const {
    const std::int64_t tile = streams ? detail::stream_blocks : 1;
    return ceil_div(ceil_div(size_expr(row_quads()), tile) * tile * 4 * count * bits, 128).fixed() *
           4;
  }
};

}
