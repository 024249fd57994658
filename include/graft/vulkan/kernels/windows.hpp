// What convolutions and pools share: finding the input pixel under a tap of a window.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>

#include <algorithm>
#include <string>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view window_source = R"glsl(
ivec3 coordinates(int i, ivec3 size) {
  uint rows = size.x == 1 && size.y == 1 ? 0u : uint(i) / uint(size.z);
  uint planes = size.x == 1 ? 0u : rows / uint(size.y);
  return ivec3(planes, rows - planes * uint(size.y), uint(i) - rows * uint(size.z));
}

// The input pixel that a tap gives to an output pixel, or -1 if there is none.
int source_of(ivec3 pixel, int tap) {
  ivec3 reach = coordinates(tap, KERNEL) * DILATION - PADDING;
#if IS_TRANSPOSED
  uvec3 at = uvec3(pixel - reach) / uvec3(STRIDE);
  bool is_met = ivec3(at) * STRIDE == pixel - reach && all(greaterThanEqual(pixel, reach));
#else
  uvec3 at = uvec3(pixel * STRIDE + reach);
  bool is_met = true;
#endif
  bool is_inside = IS_PADDED == 0 || all(lessThan(at, uvec3(INPUT)));
  return mix(-1, (int(at.x) * INPUT.y + int(at.y)) * INPUT.z + int(at.z), is_met && is_inside);
}
)glsl";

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

inline dimensions spatial_sizes(const tensor_type& type) {
  return tensor::spliced(type.shape, 0, 2);
}

inline void define_window(kernel& k, const window& by, const dimensions& input,
                          const dimensions& output) {
  if (input.size() > 3)
    fail("Vulkan takes at most 3 spatial axes, not ", input.size());
  const auto define = [&](std::string_view name, dimensions sizes, std::int64_t missing,
                          bool is_loose = false) {
    sizes.insert(sizes.begin(), 3 - sizes.size(), missing);
    std::vector<std::string> parts;
    for (const size_expr& size : sizes)
      parts.push_back(is_loose ? k.shader().loose(size) : k.shader().spell(size));
    k.define_text(name, glsl::fill_in("ivec3($0, $1, $2)", parts));
  };
  define("INPUT", input, 1, true);
  define("OUTPUT", output, 1, true);
  define("KERNEL", tensor::to_dimensions(by.kernel), 1);
  define("STRIDE", tensor::to_dimensions(by.stride), 1);
  define("DILATION", tensor::to_dimensions(by.dilation), 1);
  define("PADDING", tensor::to_dimensions(by.before), 0);
  const int_list zeros(by.before.size());
  k.define_flag("IS_PADDED",
                by.transposed || by.overhangs || by.before != zeros || by.after != zeros);
  k.define_flag("IS_TRANSPOSED", by.transposed);
  k.define("TAPS", tensor::product(by.kernel));
  k.define_loose("PIXELS", tensor::product(output));
  k.shader().append(window_source);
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
