// What kernels may ask of a device, and the shapes of work that suit it.
#pragma once
#include <graft/support/dtype.hpp>
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/memory_plan.hpp>
#include <graft/vulkan/runtime/pipeline.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan {
namespace detail {

/// The largest storage buffer that every device can bind.
inline constexpr std::int64_t binding_bytes = std::int64_t{1} << 27;

}

/// The part of a matrix product that one invocation keeps in registers.
struct tile {
  std::int64_t rows = 1;
  /// A multiple of 4, or of 8 if the tile shuffles.
  std::int64_t columns = 4;
  /// The time of a multiply-add, relative to the other tiles of its profile.
  double cost = 1;
  /// Whether eight invocations fetch different weights and pass them round.
  bool shuffles = false;
  /// The most quads of inputs that one step of its loop takes.
  std::int64_t depth = 1;

  bool operator==(const tile&) const = default;
};

/// As it is made, the `portable` profile: what Vulkan 1.1 guarantees, shaped for GPUs.
struct profile {
  std::string name = "portable";
  /// No tensor may be larger. It is at most 1 GiB.
  std::int64_t storage_bytes = detail::binding_bytes;
  /// A tensor up to this size is read as a texel buffer, a larger one as a storage buffer.
  std::int64_t texel_bytes = std::int64_t{1} << 20;
  std::int64_t texel_bindings = 16;
  std::int64_t storage_bindings = 4;
  /// A power of two.
  std::int64_t workgroup = 64;
  /// The invocations that run in step, or 1 if that is not known.
  std::int64_t subgroup = 1;
  /// Invocations share the row of a reduction, so that each has about this many elements.
  std::int64_t row_share = 16;
  /// A larger tile than these would not fit the registers of a Mali.
  std::vector<tile> tiles{{4, 4, 1.5}, {2, 4, 2.5}, {1, 4, 4}};
  /// What compiling one more shader costs, counted in multiply-adds a run. It gives a small layer
  /// the tile that a like layer has, or else a small one.
  double start_up_cost = 0;
  /// The most pixels of a column that one invocation of a depthwise convolution makes.
  std::int64_t strip = 8;
  /// The fewest channels, in and out, at which Winograd's method pays. If empty, it is not used.
  std::optional<std::int64_t> winograd_channels{};
  /// So many workgroups keep the device busy. Work that would make fewer is split further. 1 stands
  /// for a CPU, on which shared memory is avoided too.
  std::int64_t workgroups = 64;
  /// So many neighbouring invocations may exchange values by shuffles. A power of two.
  std::int64_t shuffle_span = 1;
  /// Whether the weights of linear layers are stored as one stream, for a CPU with eight lanes.
  bool streams_weights = false;
  /// If set, 8-bit layers multiply four bytes at once, and give their inputs this dtype for it.
  std::optional<dtype> dot_product_inputs{};
  /// Whether shaders may store float16 and compute with it.
  bool float16 = false;
  /// The most sums of a tile in float16, where each takes two registers.
  std::int64_t half_sums = 8;

  /// Whether a tensor of this size is read as texels. A size with no bound is checked when it runs.
  bool reads_as_texels(const size_expr& bytes) const {
    return std::min(bytes.range().high, storage_bytes) <= texel_bytes;
  }
};

namespace detail {

inline bool is_cpu(const profile& target) { return target.workgroups == 1; }

/// So many invocations keep the device busy. On a CPU they are the lanes of one register.
inline std::int64_t busy_invocations(const profile& target) {
  return is_cpu(target) ? target.shuffle_span : target.workgroups * target.workgroup;
}

inline void check_profile(const profile& target) {
  const auto is_sound = [](const tile& t) {
    return t.rows > 0 && t.depth > 0 && t.columns > 0 && t.columns % (t.shuffles ? 8 : 4) == 0;
  };
  if (target.tiles.empty() || !std::all_of(target.tiles.begin(), target.tiles.end(), is_sound))
    fail("the profile ", target.name,
         " needs tiles of rows and of columns in fours, or in eights if they shuffle");
  if (!std::has_single_bit(static_cast<std::uint64_t>(target.workgroup)) ||
      !std::has_single_bit(static_cast<std::uint64_t>(target.shuffle_span)))
    fail("the profile ", target.name,
         " needs a workgroup and a shuffle span that are powers of two");
  if (std::min({target.workgroup, target.workgroups, target.subgroup, target.row_share,
                target.strip}) < 1)
    fail("the profile ", target.name,
         " needs a workgroup, workgroups, a subgroup, a row share and a strip of at least 1");
  if (target.storage_bytes < 1 || target.storage_bytes > std::int64_t{block_bytes})
    fail("the profile ", target.name, " needs storage buffers of 1 to ", block_bytes, " bytes");
}

/// The GPUs whose compilers have been asked what fits their registers get larger tiles.
inline void fit_registers(const device_info& info, profile& gpu) {
  constexpr std::uint32_t amd = 0x1002, nvidia = 0x10de, qualcomm = 0x5143;
  const std::uint32_t vendor = info.properties.vendorID;
  const bool has_many = vendor == amd || vendor == nvidia || info.name().starts_with("Apple");
  if (has_many)
    gpu.tiles.insert(gpu.tiles.begin(), {8, 4, 1});
  if (has_many || vendor == qualcomm)
    gpu.half_sums = 16;
}

} // namespace detail

/// The profile that suits one device. Other devices may refuse its files.
inline profile native_profile(const device_info& info) {
  const VkPhysicalDeviceLimits& limits = info.properties.limits;
  constexpr std::uint32_t enough_bindings = 16;
  profile native;
  native.name = "native";
  native.storage_bytes = std::min<std::int64_t>(limits.maxStorageBufferRange, detail::block_bytes);
  native.texel_bytes = std::int64_t{16} * limits.maxTexelBufferElements;
  native.storage_bindings = std::min(limits.maxPerStageDescriptorStorageBuffers, enough_bindings);
  native.float16 = info.float16;
  if (info.shuffles)
    native.shuffle_span = std::bit_floor(std::clamp(info.least_subgroup_size, 1U, 32U));
  if (!info.is_cpu()) {
    const bool is_discrete = info.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    native.workgroups = is_discrete ? 256 : 64;
    if (info.integer_dot_product && (info.fast_signed_dot || info.fast_mixed_dot))
      native.dot_product_inputs = info.fast_signed_dot ? dtype::int8 : dtype::uint8;
    detail::fit_registers(info, native);
    native.subgroup = std::clamp<std::int64_t>(info.subgroup_size, 1, 128);
    native.workgroup = std::clamp<std::int64_t>(2 * native.subgroup, 64, 128);
    return native;
  }
  // On a CPU, invocations are the lanes of one register, and shared memory is slow.
  native.workgroups = 1;
  native.half_sums = 128;
  native.streams_weights = detail::has_feature(info, gvk::shuffle_feature);
  native.row_share = 4096;
  native.start_up_cost = 6e6;
  native.strip = 16;
  native.winograd_channels = 48;
  native.tiles = {{8, 8, 1.6}, {4, 4, 2.2}, {2, 8, 3}, {1, 16, 5}, {1, 4, 6}};
  if (detail::has_feature(info, gvk::shuffle_feature))
    native.tiles.insert(native.tiles.end(), {{7, 16, 1, true, 2},
                                             {4, 16, 1.03, true, 4},
                                             {5, 16, 1.05, true, 2},
                                             {7, 8, 1.2, true, 2},
                                             {4, 8, 1.3, true, 2},
                                             {2, 32, 1.4, true, 2},
                                             {1, 32, 2.2, true, 2}});
  return native;
}

}
