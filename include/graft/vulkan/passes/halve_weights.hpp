// If asked to, stores the packed weights of linear layers and convolutions as float16.
#pragma once
#include <graft/passes/detail/weight_range.hpp>
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {

/// A pass option. It changes neither activations nor sums.
enum class weight_precision : std::uint8_t { fp32, fp16 };

/// A pass option, for a profile with `float16`. Products compute in float16 where their weights are
/// float16 too.
enum class activation_precision : std::uint8_t { fp32, fp16 };

namespace rules {

inline array halved(std::span<const array> weights) { return weights[0].to(dtype::float16); }

inline constexpr auto may_be_halved =
    guard<"float16 was asked for, and the weights are float32">([](auto m) {
      return m.template options<weight_precision>() == weight_precision::fp16 &&
             m.type(w).element == dtype::float32;
    });

inline constexpr auto fits_float16 =
    guard<"the weights would neither overflow nor underflow">([](auto m) {
      const double largest = tensor::detail::row_magnitudes(m.data(w), 1).front();
      const auto range = tensor::detail::weight_range_of(dtype::float16);
      return largest == 0 || (largest >= range.lowest && largest <= range.highest);
    });

inline constexpr auto halvable = where(constant(w), may_be_halved, fits_float16);

inline constexpr auto with_half_weights = [](auto m) {
  const lazy_array full = *constant_of(m.graph(), m.value_of(w));
  const value half = make_constant(
      m.graph(), lazy_array::derived(dtype::float16, full.shape(), "halved", {full}, halved));
  return m.make(m[outer], x, half, bias);
};

// run(x, constant) → run(x, float16(constant))
inline constexpr rule halve_linear{"halve-linear", run_linear[outer](x, halvable, maybe(bias)),
                                   with_half_weights};
inline constexpr rule halve_conv{"halve-conv", run_conv[outer](x, halvable, maybe(bias)),
                                 with_half_weights};

}

struct halve_weights : functional_rewrite<"halve-weights", rules::halve_linear, rules::halve_conv> {
  static constexpr std::string_view summary =
      "With --precision fp16, stores packed weights as float16";
};

}
