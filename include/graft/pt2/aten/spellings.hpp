// All converters, family by family.
#pragma once
#include <graft/pt2/aten/activations.hpp>
#include <graft/pt2/aten/arithmetic.hpp>
#include <graft/pt2/aten/bessel_functions.hpp>
#include <graft/pt2/aten/block_quantization.hpp>
#include <graft/pt2/aten/circle_custom.hpp>
#include <graft/pt2/aten/complex_parts.hpp>
#include <graft/pt2/aten/convolution.hpp>
#include <graft/pt2/aten/creation.hpp>
#include <graft/pt2/aten/detection.hpp>
#include <graft/pt2/aten/distributions.hpp>
#include <graft/pt2/aten/experts.hpp>
#include <graft/pt2/aten/filters.hpp>
#include <graft/pt2/aten/fourier.hpp>
#include <graft/pt2/aten/functions.hpp>
#include <graft/pt2/aten/gamma_functions.hpp>
#include <graft/pt2/aten/gradients.hpp>
#include <graft/pt2/aten/indexing.hpp>
#include <graft/pt2/aten/linear_algebra.hpp>
#include <graft/pt2/aten/losses.hpp>
#include <graft/pt2/aten/margin_losses.hpp>
#include <graft/pt2/aten/movement.hpp>
#include <graft/pt2/aten/norms.hpp>
#include <graft/pt2/aten/ordering.hpp>
#include <graft/pt2/aten/padding.hpp>
#include <graft/pt2/aten/pooling.hpp>
#include <graft/pt2/aten/products.hpp>
#include <graft/pt2/aten/quantization.hpp>
#include <graft/pt2/aten/recurrent.hpp>
#include <graft/pt2/aten/reductions.hpp>
#include <graft/pt2/aten/refusals.hpp>
#include <graft/pt2/aten/resampling.hpp>
#include <graft/pt2/aten/scalars.hpp>
#include <graft/pt2/aten/scattering.hpp>
#include <graft/pt2/aten/short_time.hpp>
#include <graft/pt2/aten/slices.hpp>
#include <graft/pt2/aten/statistics.hpp>
#include <graft/pt2/aten/views.hpp>
#include <graft/pt2/aten/window_functions.hpp>

namespace graft::inline v0::pt2::detail {

/// The operators that graft reads. docs/operators.md lists them.
template <class = void> const spelling_table& aten_spellings() {
  static const spelling_table table = [] {
    using namespace aten;
    spelling_table all;
    // clang-format off
    for (const auto add : {
        add_activations, add_arithmetic, add_bessel_functions, add_block_quantization,
        add_circle_custom, add_complex_parts, add_convolutions, add_creation, add_detection,
        add_distributions, add_experts, add_filters, add_fourier, add_frequencies, add_functions,
        add_gamma_functions, add_gradients, add_indexing, add_linear_algebra, add_logic, add_losses,
        add_margin_losses, add_movement, add_norms, add_ordering, add_padding, add_pooling,
        add_products, add_quantization, add_recurrent, add_reductions, add_refusals, add_resampling,
        add_scalars, add_scattering, add_selections, add_short_time, add_slices, add_statistics,
        add_views, add_window_functions})
      add(all);
    // clang-format on
    return all;
  }();
  return table;
}

}
