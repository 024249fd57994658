// What convolutions and pools share: finding the input pixel under a tap of a window.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>

#include <algorithm>
#include <numeric>
#include <string>

namespace graft::inline v0::vulkan::detail {

/// As in `tensor::conv_op`. The default is a window of one pixel on a tensor with no spatial axes.
struct window {
  int_list kernel{};
  int_list stride{};
  int_list before{};
  int_list after{};
  int_list dilation{};
  bool transposed = false;
  /// Whether the kernel may ask for taps beyond the input even without padding.
  bool overhangs = false;
};

/// For a launch that writes four channels of a pixel at once.
constexpr kernel_entry image_kernel(void (*launch)(launch_context&)) {
  return {.role = fusion::anchor, .launch = launch, .interleaves = true};
}

inline dimensions spatial_sizes(const tensor_type& type) {
  return tensor::spliced(type.shape, 0, 2);
}

inline void define_window(kernel& k, const window& by, const dimensions& input,
                          const dimensions& output) {
  if (input.size() > 3)
    fail("Vulkan takes at most 3 spatial axes, not ", input.size());
  const auto define = [&](std::string_view name, dimensions sizes, std::int64_t missing,
                          bool is_shareable = false) {
    sizes.insert(sizes.begin(), 3 - sizes.size(), missing);
    std::vector<std::string> parts;
    for (const size_expr& size : sizes)
      parts.push_back(is_shareable ? k.shader().shareable(size) : k.shader().spell(size));
    k.define_text(name, glsl::fill_in("ivec3($0, $1, $2)", parts));
  };
  define("INPUT", input, 1, true);
  define("OUTPUT", output, 1, true);
  define("KERNEL", tensor::to_dimensions(by.kernel), 1);
  define("STRIDE", tensor::to_dimensions(by.stride), 1);
  define("DILATION", tensor::to_dimensions(by.dilation), 1);
  define("PADDING", tensor::to_dimensions(by.before), 0);
  if (by.transposed) {
    dimensions period;
    for (std::size_t axis = 0; axis < by.stride.size(); ++axis)
      period.emplace_back(by.stride[axis] / std::gcd(by.stride[axis], by.dilation[axis]));
    define("PERIOD", period, 1);
  }
  const int_list zeros(by.before.size());
  k.define_flag("IS_PADDED",
                by.transposed || by.overhangs || by.before != zeros || by.after != zeros);
  k.define_flag("IS_TRANSPOSED", by.transposed);
  k.define("TAPS", tensor::product(by.kernel));
  k.define_shareable("PIXELS", tensor::product(output));
  k.include(shaders::window);
}

/// The counters `group`, `image`, `pixel` and `quad` of a channels-first tensor.
inline std::vector<counter> by_channel(const tensor_type& type, std::int64_t groups = 1) {
  const size_expr pixels = tensor::product(spatial_sizes(type));
  const size_expr channels = floor_div(type.size(1), groups);
  return {each("group", groups, channels * pixels),
          each("image", type.size(0), type.size(1) * pixels), each("pixel", pixels, 1),
          in_quads(each("quad", channels, pixels))};
}

}
