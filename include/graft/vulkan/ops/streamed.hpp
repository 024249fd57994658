// The order in which a CPU's matrix-vector product reads its weights. Its eight lanes work on 16
// blocks of four rows at once, and memory is several times faster as one stream than as 16.
#pragma once
#include <graft/vulkan/ops/pack.hpp>

namespace graft::inline v0::vulkan::detail {

/// So many blocks take turns in a stream.
inline constexpr std::int64_t stream_blocks = 16;
/// In its turn a block has one texel, which holds so many weights.
constexpr std::int64_t stream_unit(std::int64_t bits) { return 128 / bits; }
/// The inputs of one step of the product.
inline constexpr std::int64_t stream_step = 32;
/// A longer sum would need compensating.
inline constexpr std::int64_t most_stream_steps = 1024;

/// Whether the kernel takes such a matrix, and filling its last tile with zeros costs little.
constexpr bool is_worth_streaming(std::int64_t rows, std::int64_t columns) {
  return rows > 0 && (rows % (4 * stream_blocks) == 0 || rows >= 1024) && columns > 0 &&
         columns % stream_step == 0 && columns <= most_stream_steps * stream_step;
}

/// Where element `i` of [blocks, units, unit] lies in a stream.
constexpr std::int64_t stream_position(std::int64_t i, std::int64_t units, std::int64_t unit) {
  const std::int64_t block = i / unit / units;
  return ((block / stream_blocks * units + i / unit % units) * stream_blocks +
          block % stream_blocks) *
             unit +
         i % unit;
}

/// The pack of a matrix, from the same weights as a stream.
struct streamed_op {
  static constexpr op_signature signature{.name = "vulkan.streamed", .operands = 1, .pure = true};
  using traits = list<tensor::decompresses>;
  BOOST_HANA_DEFINE_STRUCT(streamed_op, (std::int64_t, row_quads), (std::int64_t, column_quads));

  std::int64_t tiles() const { return (row_quads + stream_blocks - 1) / stream_blocks; }
  int_list stream_shape(dtype element) const {
    const std::int64_t unit = stream_unit(8 * std::int64_t(size_of(element)));
    return {tiles(), 16 * column_quads / unit, stream_blocks, unit};
  }

  tensor_type infer(const tensor_type& stream) const {
    if (row_quads < 1 || column_quads < 1 || 4 * column_quads % stream_step != 0)
      fail("a stream needs rows, and columns in steps of ", stream_step);
    tensor::check_type(&stream, stream.with(tensor::to_dimensions(stream_shape(stream.element))),
                       "the stream");
    return stream.with(dimensions{1, row_quads, 1, column_quads, 4, 4});
  }

  array evaluate(const array& stream) const {
    return stream.permuted({0, 2, 1, 3})
        .reshaped({1, tiles() * stream_blocks, 1, column_quads, 4, 4})
        .sliced(1, 0, row_quads);
  }

  array stream_of(const array& pack) const {
    array padded = pack;
    if (row_quads % stream_blocks != 0) {
      padded = array::full(pack.element(),
                           tensor::replaced(pack.shape(), 1, tiles() * stream_blocks), 0);
      leading_corner(padded, pack.shape()).assign(pack);
    }
    const int_list order{0, 2, 1, 3};
    return padded.reshaped(tensor::reorder(stream_shape(pack.element()), order)).permuted(order);
  }
};

}
