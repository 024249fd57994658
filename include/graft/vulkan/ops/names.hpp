// The names of the tensor layer that this backend uses throughout.
#pragma once
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::vulkan {

/// Names of `graft::tensor` that this backend uses throughout.
/// @{
using tensor::array;
using tensor::dimensions;
using tensor::int_list;
using tensor::tensor_graph;
using tensor::tensor_module;
using tensor::tensor_type;
/// @}

}
