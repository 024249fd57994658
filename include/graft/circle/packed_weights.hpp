// Weights in one of the file's packed types, and the bytes that it holds for them.
#pragma once
#include <graft/circle/format/grid.hpp>
#include <graft/passes/detail/quantized_weights.hpp>

namespace graft::inline v0::circle {

enum class weight_encoding : std::uint8_t { float16, int8, uint8, int4, uint4, q4_0, q8_0 };

constexpr std::array<std::string_view, 7> names_of(weight_encoding) {
  return {"float16", "int8", "uint8", "int4", "uint4", "q4_0", "q8_0"};
}

namespace detail {

/// Q4_0 and Q8_0 are GGML's: each 32 weights of a row are a float16 scale and their integers.
inline constexpr std::int64_t ggml_block = 32;

constexpr bool is_ggml(weight_encoding encoding) { return encoding >= weight_encoding::q4_0; }

} // namespace detail

/// A constant that stands for float32 weights, as `tensor::dequantize_blocks_op` computes them.
/// Only a kernel that takes its encoding may read it. The codes are int8 for every integer
/// encoding, and are stored 128 higher for uint8.
struct packed_op {
  static constexpr op_signature signature{.name = "circle.packed", .pure = true};
  using traits = list<tensor::decompresses>;
  BOOST_HANA_DEFINE_STRUCT(packed_op, (weight_encoding, encoding), (tensor::int_list, block),
                           (tensor::lazy_array, codes), (tensor::lazy_array, scales),
                           (tensor::lazy_array, zero_points));

  tensor::detail::quantized_weights weights() const {
    return {codes, scales.get(), zero_points.get(), block};
  }

  tensor::tensor_type infer() const {
    const bool is_half = encoding == weight_encoding::float16;
    tensor::check_element(codes.type(), is_half ? dtype::float16 : dtype::int8, "the codes");
    const auto type = tensor::dequantize_blocks_op{block, false}.infer(codes.type(), scales.type(),
                                                                       zero_points.type());
    const bool in_blocks = detail::is_ggml(encoding) || weights().has_blocks();
    const bool fills_blocks = type.rank() == 2 && block[0] == 1 && codes.shape()[1] % block[1] == 0;
    if (in_blocks &&
        !(fills_blocks && (detail::is_ggml(encoding) ? block[1] == detail::ggml_block
                                                     : encoding == weight_encoding::int4)))
      fail("the encoding has no blocks of ", tensor::list_text(block), " for ", type);
    return type;
  }
  tensor::array evaluate() const {
    return tensor::dequantize_blocks_op{block, false}.evaluate(codes.get(), scales.get(),
                                                               zero_points.get());
  }
};

inline constexpr op<packed_op> packed;

namespace detail {

using tensor::array, tensor::lazy_array;

/// Null unless `v` is packed weights.
inline const packed_op* packed_at(const tensor::tensor_graph& g, value v) {
  return g.get_if<packed_op>(v);
}

/// Two to a byte, the first in the low bits.
inline array nibbles_of(std::span<const array> codes) {
  const array all = codes[0].contiguous();
  std::vector<std::uint8_t> bytes((all.size() + 1) / 2);
  for (std::size_t i = 0; const std::int8_t code : all.values<std::int8_t>()) {
    bytes[i / 2] |= static_cast<std::uint8_t>((code & 15) << (i % 2 * 4));
    ++i;
  }
  const std::int64_t count = std::ssize(bytes);
  return array::of({count}, std::move(bytes));
}

inline array raised_bytes_of(std::span<const array> codes) {
  const array bytes = codes[0].copy(dtype::uint8);
  for (std::uint8_t& code : bytes.writable<std::uint8_t>())
    code ^= 0x80U;
  return bytes;
}

/// From the codes and the scales. In Q4_0, byte i of a block holds weights i and i + 16, plus 8.
template <int Bits> array ggml_blocks_of(std::span<const array> parts) {
  const array codes = parts[0].contiguous();
  const std::int8_t* code = codes.values<std::int8_t>().data();
  std::vector<std::uint8_t> bytes;
  bytes.reserve(parts[1].size() * (2 + 4 * Bits));
  for (const float scale : parts[1].to_vector<float>()) {
    bytes.push_back(static_cast<std::uint8_t>(float16(scale).bits));
    bytes.push_back(static_cast<std::uint8_t>(float16(scale).bits >> 8));
    for (int i = 0; i < 4 * Bits; ++i)
      bytes.push_back(static_cast<std::uint8_t>(
          Bits == 8 ? code[i] : ((code[i] + 8) & 15) | ((code[i + 16] + 8) & 15) << 4));
    code += ggml_block;
  }
  const std::int64_t count = std::ssize(bytes);
  return array::of({count}, std::move(bytes));
}

/// What the tensor's buffer holds. Equal weights give equal recipes, and so share it.
inline lazy_array stored_bytes(const packed_op& op) {
  const auto bytes = [&](std::int64_t count, std::vector<lazy_array> parts, auto make) {
    return lazy_array::derived(dtype::uint8, {count}, "packed", std::move(parts), make);
  };
  switch (op.encoding) {
  case weight_encoding::uint8:
    return lazy_array::derived(dtype::uint8, op.codes.shape(), "raised", {op.codes},
                               raised_bytes_of);
  case weight_encoding::int4:
  case weight_encoding::uint4:
    return bytes((op.codes.size() + 1) / 2, {op.codes}, nibbles_of);
  case weight_encoding::q4_0:
    return bytes(op.scales.size() * 18, {op.codes, op.scales}, ggml_blocks_of<4>);
  case weight_encoding::q8_0:
    return bytes(op.scales.size() * 34, {op.codes, op.scales}, ggml_blocks_of<8>);
  default:
    return op.codes;
  }
}

/// The schema's number for the tensor's type.
constexpr std::int8_t code_of(weight_encoding encoding) {
  constexpr std::array<std::int8_t, 7> codes{1, 9, 3, 17, -1, -2, -4};
  return codes.at(static_cast<std::size_t>(encoding));
}

/// The parameters in the tensor's own table. Floats and blocks have none there.
inline grid grid_of(const packed_op& op) {
  const tensor::detail::quantized_weights weights = op.weights();
  if (op.encoding == weight_encoding::float16 || is_ggml(op.encoding) || weights.has_blocks())
    return {};
  grid parameters{weights.scales.to_vector<float>(), weights.zero_points.to_vector<std::int64_t>(),
                  static_cast<std::int32_t>(weights.channel_axis().value_or(0))};
  for (std::int64_t& zero : parameters.zero_points)
    zero += op.encoding == weight_encoding::uint8 ? 128 : 0;
  return parameters;
}

inline tensor::expr make_packed(tensor::tensor_graph& g, weight_encoding encoding,
                                const tensor::detail::quantized_weights& w) {
  return {g, g.add(packed_op{encoding, w.block, w.codes, w.scales, w.zero_points})};
}

} // namespace detail
}
