// Weights in the order in which kernels read them.
#pragma once
#include <graft/vulkan/ops/names.hpp>

namespace graft::inline v0::vulkan {

/// The orders into which `pack_op` puts a weight.
enum class pack_layout : std::uint8_t {
  /// [groups, outputs, taps, inputs] in blocks of four outputs by four inputs.
  matrix,
  /// [channels, values] with four channels side by side.
  channels,
};

/// What the text form calls each enumerator.
constexpr std::array<std::string_view, 2> names_of(pack_layout) { return {"matrix", "channels"}; }

namespace detail {

/// A tensor is padded with zeros, seen as `split`, and permuted by `order`.
struct packing {
  dimensions padded;
  dimensions split;
  int_list order;

  dimensions packed() const { return tensor::reorder(split, order); }
};

inline packing packing_of(pack_layout layout, const dimensions& shape) {
  if (shape.size() != (layout == pack_layout::matrix ? 4 : 2))
    fail("the shape ", tensor::list_text(shape), " does not suit the pack's layout");
  if (layout == pack_layout::channels) {
    const size_expr blocks = ceil_div(shape[0], 4);
    return {{4 * blocks, shape[1]}, {blocks, 4, shape[1]}, {0, 2, 1}};
  }
  const size_expr blocks = ceil_div(shape[1], 4);
  const size_expr quads = ceil_div(shape[3], 4);
  return {{shape[0], 4 * blocks, shape[2], 4 * quads},
          {shape[0], blocks, 4, shape[2], quads, 4},
          {0, 1, 3, 4, 2, 5}};
}

inline array leading_corner(array whole, const int_list& shape) {
  for (std::int64_t axis = 0; axis < whole.rank(); ++axis)
    whole = whole.sliced(axis, 0, shape[axis]);
  return whole;
}

inline void check_pack(const tensor_type& pack, pack_layout layout, const dimensions& shape) {
  tensor::check_type(&pack, pack.with(packing_of(layout, shape).packed()), "the pack");
}

/// The tensor of `shape` that `pack` was made from.
inline array unpacked(const array& pack, pack_layout layout, const int_list& shape) {
  const packing plan = packing_of(layout, tensor::to_dimensions(shape));
  const array padded = pack.permuted(tensor::inverse_permutation(plan.order))
                           .reshaped(tensor::fixed_shape(plan.padded));
  return leading_corner(padded, shape);
}

}

/// Puts a weight in the order of `layout`, padded with zeros to whole blocks.
struct pack_op {
  static constexpr op_signature signature{.name = "vulkan.pack", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(pack_op, (pack_layout, layout));

  tensor_type infer(const tensor_type& weight) const {
    return weight.with(detail::packing_of(layout, weight.shape).packed());
  }
  array evaluate(const array& weight) const {
    const detail::packing plan = detail::packing_of(layout, tensor::to_dimensions(weight.shape()));
    array padded = weight;
    if (const int_list shape = tensor::fixed_shape(plan.padded); shape != weight.shape()) {
      padded = array::full(weight.element(), shape, 0);
      detail::leading_corner(padded, weight.shape()).assign(weight);
    }
    return padded.reshaped(tensor::fixed_shape(plan.split)).permuted(plan.order);
  }
};

}
