// Formulas for the operators that move elements: each finds where its element comes from.
#pragma once
#include <graft/vulkan/emit/element_code.hpp>
#include <graft/vulkan/ops/pack.hpp>
#include <graft/vulkan/ops/transfer.hpp>

#include <span>
#include <string>

namespace graft::inline v0::vulkan::detail {

/// A position taken apart around one axis.
struct on_axis {
  glsl::index outer;
  glsl::index along;
  glsl::index inner;
  size_expr inner_count;

  /// The position with `replacement` on an axis of another extent.
  glsl::index with(const glsl::index& replacement, const size_expr& extent) const {
    return (outer * extent + replacement) * inner_count + inner;
  }
};

inline on_axis split_at(glsl::block& code, const glsl::index& at, const dimensions& shape,
                        std::int64_t axis) {
  const size_expr inner_count = tensor::product(std::span(shape).subspan(axis + 1));
  const auto [lines, inner] = code.divide(at, inner_count);
  if (tensor::product(std::span(shape).first(axis)) == 1)
    return {{}, lines, inner, inner_count};
  const auto [outer, along] = code.divide(lines, shape[axis]);
  return {outer, along, inner, inner_count};
}

inline std::string same_position(element_code& code, node_id n, const glsl::index& at) {
  return code.operand(n, 0, at);
}

inline std::string permute_formula(element_code& code, node_id n, const glsl::index& at) {
  const glsl::walk over =
      glsl::along(code.operand_type(n, 0).shape, code.op<tensor::permute_op>(n).axes);
  return code.operand(n, 0, code.follow(at, over));
}

inline std::string expand_formula(element_code& code, node_id n, const glsl::index& at) {
  return code.broadcast_operand(n, 0, at);
}

/// `last - at`, where `at` is at most `last`.
inline glsl::index mirrored(glsl::block& code, const glsl::index& at, const size_expr& last) {
  const std::string from = code.owner().spell(last);
  return code.variable(message(from, " - ", code.name(at)), last + 1);
}

inline std::string slice_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<tensor::slice_op>(n);
  const on_axis parts = split_at(code, at, code.result_type(n).shape, op.axis);
  const glsl::index source = op.step > 0 ? parts.along * op.step + op.start
                                         : mirrored(code, parts.along * -op.step, op.start);
  return code.operand(n, 0, parts.with(source, code.operand_type(n, 0).size(op.axis)));
}

/// An element that is read before it is known to be wanted. An empty operand has none, and the
/// position then leads anywhere.
inline std::string tentative_operand(element_code& code, node_id n, std::size_t i,
                                     const glsl::index& at) {
  const bool before = code.clamps_loads;
  code.clamps_loads = before || code.operand_type(n, i).count().range().low <= 0;
  std::string x = code.operand(n, i, at);
  code.clamps_loads = before;
  return x;
}

inline std::string concat_formula(element_code& code, node_id n, const glsl::index& at) {
  const std::int64_t axis = code.op<tensor::concat_op>(n).axis;
  const tensor_type& type = code.result_type(n);
  const on_axis parts = split_at(code, at, type.shape, axis);
  std::string chosen;
  size_expr start;
  for (std::size_t i = 0; i < code.graph().operand_count(n); ++i) {
    const size_expr length = code.operand_type(n, i).size(axis);
    const auto [inside, local] = code.window(parts.along, start, length);
    const std::string x = tentative_operand(code, n, i, parts.with(local, length));
    chosen = i == 0 ? x : code.select(type.element, inside, x, chosen);
    start += length;
  }
  return chosen;
}

/// Goes from a position in a padded tensor to one in the tensor of `shape` within it.
inline glsl::windowed unpad(glsl::block& code, glsl::index at, dimensions padded,
                            const dimensions& shape, const dimensions& before,
                            tensor::pad_mode mode = tensor::pad_mode::constant) {
  std::string inside;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (padded[axis] == shape[axis])
      continue;
    const on_axis parts = split_at(code, at, padded, std::int64_t(axis));
    glsl::windowed source;
    if (mode == tensor::pad_mode::constant) {
      source = code.window(parts.along, before[axis], shape[axis]);
    } else {
      const std::string last = code.owner().spell(shape[axis] - 1);
      const std::string from = code.name(parts.along + glsl::index(-before[axis]));
      const auto pattern =
          mode == tensor::pad_mode::reflect ? "$1 - abs($1 - abs($0))" : "clamp($0, 0, $1)";
      source.local = code.variable(glsl::fill_in(pattern, {from, last}), shape[axis]);
    }
    inside = glsl::both(inside, source.inside);
    at = parts.with(source.local, shape[axis]);
    padded[axis] = shape[axis];
  }
  return {inside, at};
}

inline std::string pad_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<tensor::pad_op>(n);
  const tensor_type& type = code.result_type(n);
  const auto [inside, source] =
      unpad(code, at, type.shape, code.operand_type(n, 0).shape, op.before, op.mode);
  return code.select(type.element, inside, tentative_operand(code, n, 0, source),
                     literal_of(tensor::array::scalar(type.element, op.fill)));
}

inline std::string update_slice_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<tensor::update_slice_op>(n);
  const tensor_type& type = code.result_type(n);
  const size_expr length = code.operand_type(n, 1).size(op.axis);
  const std::int64_t stride = std::abs(op.step);
  const size_expr lowest = op.step > 0 ? op.start : op.start - (length - 1) * stride;
  const on_axis parts = split_at(code, at, type.shape, op.axis);
  const auto [inside, local] = code.window(parts.along, lowest, length * stride);
  const auto [taken, between] = code.divide(local, stride);
  const glsl::index source = op.step > 0 ? taken : mirrored(code, taken, length - 1);
  const std::string on_step = between.known() == 0 ? "" : code.name(between) + " == 0";
  const std::string part = tentative_operand(code, n, 1, parts.with(source, length));
  return code.select(type.element, glsl::both(inside, on_step), part, code.operand(n, 0, at));
}

inline std::string pack_formula(element_code& code, node_id n, const glsl::index& at) {
  const tensor_type& type = code.operand_type(n, 0);
  const packing plan = packing_of(code.op<pack_op>(n).layout, type.shape);
  const glsl::index padded = code.follow(at, glsl::along(plan.split, plan.order));
  const auto [inside, source] =
      unpad(code, padded, plan.padded, type.shape, dimensions(type.rank()));
  return code.select(type.element, inside, code.operand(n, 0, source),
                     glsl::literal(type.element, 0));
}

/// The result's bits are part of one operand element's, or those of several in a row.
inline std::string bitcast_formula(element_code& code, node_id n, const glsl::index& at) {
  const dtype from = code.operand_type(n, 0).element;
  const dtype to = code.result_type(n).element;
  const auto source_bits = static_cast<std::int64_t>(8 * size_of(from));
  const auto result_bits = static_cast<std::int64_t>(8 * size_of(to));
  const auto bits_at = [&](const glsl::index& position) {
    const std::string bits = glsl::to_bits(from, code.operand(n, 0, position));
    return code.let("uvec2", source_bits == 64 ? bits : message("uvec2(", bits, ", 0u)"));
  };
  if (result_bits < source_bits) {
    const auto [whole, part] = code.divide(at, source_bits / result_bits);
    const std::string bits = bits_at(whole);
    const std::string first = code.name(part * result_bits);
    return glsl::from_bits(to, message("bitfieldExtract(", bits, '[', first, " / 32], ", first,
                                       " % 32, ", result_bits, ')'));
  }
  std::string joined;
  for (std::int64_t i = 0, parts = result_bits / source_bits; i < parts; ++i)
    joined += message(i == 0 ? "" : " | ", bits_at(at * parts + i),
                      i * source_bits < 32 ? "" : ".yx", " << ", i * source_bits % 32);
  return glsl::from_bits(to, code.let("uvec2", joined) + (result_bits == 64 ? "" : ".x"));
}

struct movement_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    add_kernel<tensor::reshape_op>(table, {reshape, same_position});
    add_kernel<upload_op>(table, {reshape, same_position});
    add_kernel<download_op>(table, {reshape, same_position});
    add_kernel<tensor::permute_op>(table, {view, permute_formula});
    add_kernel<tensor::expand_op>(table, {view, expand_formula});
    add_kernel<tensor::slice_op>(table, {view, slice_formula});
    add_kernel<tensor::concat_op>(table, {indexed, concat_formula});
    add_kernel<tensor::pad_op>(table, {indexed, pad_formula});
    add_kernel<tensor::update_slice_op>(table, {indexed, update_slice_formula});
    add_kernel<tensor::bitcast_op>(table, {indexed, bitcast_formula});
    add_kernel<pack_op>(table, {indexed, pack_formula});
  }
};

}
