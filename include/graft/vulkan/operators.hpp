// The operators that lowering for Vulkan adds to the tensor operators, and their pattern words.
#pragma once
#include <graft/ir/registry.hpp>
#include <graft/match/op.hpp>
#include <graft/vulkan/ops/materialize.hpp>
#include <graft/vulkan/ops/norm.hpp>
#include <graft/vulkan/ops/pack.hpp>
#include <graft/vulkan/ops/packed_weights.hpp>
#include <graft/vulkan/ops/product.hpp>
#include <graft/vulkan/ops/quantized.hpp>
#include <graft/vulkan/ops/recurrent.hpp>
#include <graft/vulkan/ops/transfer.hpp>
#include <graft/vulkan/ops/winograd.hpp>
#include <graft/vulkan/ops/write_box.hpp>

namespace graft::inline v0::vulkan {

/// The words by which patterns name the operators of vulkan/ops/.
/// @{
inline constexpr op<pack_op> pack;
inline constexpr op<unpack_op> unpack;
inline constexpr op<run_linear_op> run_linear;
inline constexpr op<run_conv_op> run_conv;
inline constexpr op<run_layer_norm_op> run_layer_norm;
inline constexpr op<run_batch_norm_op> run_batch_norm;
inline constexpr op<run_recurrent_op> run_recurrent;
inline constexpr op<winograd_input_op> winograd_input;
inline constexpr op<winograd_output_op> winograd_output;
inline constexpr op<quantized_op> quantized;
inline constexpr op<upload_op> upload;
inline constexpr op<download_op> download;
/// @}

namespace detail {
using all_operators =
    list<pack_op, unpack_op, dequantize_pack_op, run_linear_op, run_conv_op, run_layer_norm_op,
         run_batch_norm_op, run_recurrent_op, winograd_input_op, winograd_output_op, quantized_op,
         upload_op, download_op, materialize_op, streamed_op, write_box_op>;
}

/// Add it to `tensor_registry()` to read a lowered module.
inline registry<tensor::domain> vulkan_registry() {
  return registry<tensor::domain>::of(detail::all_operators{});
}

}
