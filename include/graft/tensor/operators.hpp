// Every tensor operator.
#pragma once
#include <graft/tensor/operators/control.hpp>
#include <graft/tensor/operators/elementwise.hpp>
#include <graft/tensor/operators/indexing.hpp>
#include <graft/tensor/operators/movement.hpp>
#include <graft/tensor/operators/norm.hpp>
#include <graft/tensor/operators/product.hpp>
#include <graft/tensor/operators/quantization.hpp>
#include <graft/tensor/operators/recurrent.hpp>
#include <graft/tensor/operators/reduction.hpp>
#include <graft/tensor/operators/resize.hpp>
#include <graft/tensor/operators/source.hpp>
#include <graft/tensor/operators/spatial.hpp>
#include <graft/tensor/operators/state.hpp>

namespace graft::inline v0::tensor {

/// For a parser: `registry<domain>::of(all_operators{})`.
using all_operators =
    join<source_operators, elementwise_operators, movement_operators, indexing_operators,
         reduction_operators, product_operators, norm_operators, spatial_operators, list<resize_op>,
         recurrent_operators, quantization_operators, state_operators, control_operators>;

}
