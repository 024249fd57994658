// The quantisation that backends have kernels for: constant, and between float32 and 8 or 16 bits.
#pragma once
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor::detail {

struct quantization {
  std::vector<float> scales;
  int_list zero_points;
  /// 0 if there is one scale.
  std::int64_t axis;
};

inline bool is_byte(dtype element) { return element == dtype::int8 || element == dtype::uint8; }

/// The parameters of the quantize or dequantize `n`, if they are of that kind. Only
/// `with_int16` admits 16 bits.
inline std::optional<quantization> byte_quantization(const tensor_graph& g, node_id n,
                                                     bool with_int16 = false) {
  const auto* rounding = g.get_if<quantize_op>(n);
  const auto* widening = g.get_if<dequantize_op>(n);
  if (rounding == nullptr && widening == nullptr)
    return std::nullopt;
  const dtype operand = g.type_of(g.operand(n, 0)).element;
  const dtype stored = rounding ? rounding->to : operand;
  const lazy_array* scales = constant_of(g, g.operand(n, 1));
  const lazy_array* zero_points = constant_of(g, g.operand(n, 2));
  if (!(is_byte(stored) || (with_int16 && stored == dtype::int16)) ||
      (rounding ? operand : widening->to) != dtype::float32 || !scales || !zero_points)
    return std::nullopt;
  const quantization found{scales->get().to_vector<float>(),
                           zero_points->get().to_vector<std::int64_t>(),
                           scales->size() > 1 ? *(rounding ? rounding->axis : widening->axis) : 0};
  const auto is_step = [](float scale) { return std::isnormal(scale) && scale > 0; };
  const auto is_stored = [&](std::int64_t zero) {
    return lowest_integer(stored) <= zero && zero <= highest_integer(stored);
  };
  const bool is_usable = std::ranges::all_of(found.scales, is_step) &&
                         std::ranges::all_of(found.zero_points, is_stored);
  return is_usable ? std::optional(found) : std::nullopt;
}

}
