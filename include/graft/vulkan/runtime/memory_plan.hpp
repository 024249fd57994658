// Lets tensors that are never alive together share memory.
#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// The coarsest offset alignment that a device may ask for.
inline constexpr std::uint64_t offset_alignment = 256;
/// The largest allocation that every device grants. No tensor lies across a multiple of it.
inline constexpr std::uint64_t block_bytes = std::uint64_t{1} << 30;

constexpr std::uint64_t round_up(std::uint64_t number, std::uint64_t multiple) {
  return (number + multiple - 1) / multiple * multiple;
}

/// How much of a buffer a tensor takes: shaders read 16 bytes at once, and no binding is empty.
constexpr std::uint64_t bound_bytes(std::uint64_t bytes) {
  return round_up(std::max<std::uint64_t>(bytes, 1), 16);
}

/// The first offset from `offset` on at which `bytes` may be put.
constexpr std::uint64_t next_offset(std::uint64_t offset, std::uint64_t bytes) {
  offset = round_up(offset, offset_alignment);
  return offset % block_bytes + bytes > block_bytes ? round_up(offset, block_bytes) : offset;
}

/// Bytes that are needed from one dispatch to another, both included.
struct lifetime {
  std::uint64_t bytes = 0;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

struct memory_plan {
  std::vector<std::uint64_t> offsets;
  std::uint64_t bytes = 0;
};

/// The most bytes that are alive at once. No plan takes less.
inline std::uint64_t peak_live_bytes(std::span<const lifetime> needs) {
  // First the change at each dispatch, which may wrap around, and then the running sums.
  std::vector<std::uint64_t> alive;
  for (const lifetime& need : needs) {
    const std::size_t end = need.last + std::size_t{1};
    alive.resize(std::max(alive.size(), end + 1));
    alive[need.first] += need.bytes;
    alive[end] -= need.bytes;
  }
  std::partial_sum(alive.begin(), alive.end(), alive.begin());
  return alive.empty() ? 0 : *std::max_element(alive.begin(), alive.end());
}

/// Places the largest first, each in the lowest gap that is free throughout its life.
inline memory_plan plan_memory(std::span<const lifetime> needs) {
  std::vector<std::size_t> order(needs.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(needs[b].bytes, a) < std::tie(needs[a].bytes, b);
  });

  struct placement {
    std::uint64_t offset;
    lifetime need;
  };
  std::vector<placement> placed; // By offset.
  memory_plan plan{std::vector<std::uint64_t>(needs.size()), 0};
  for (const std::size_t index : order) {
    const lifetime need = needs[index];
    if (need.bytes == 0)
      break;
    std::uint64_t offset = 0;
    for (const placement& other : placed) {
      if (other.need.last < need.first || need.last < other.need.first)
        continue;
      if (offset + need.bytes <= other.offset)
        break;
      offset = std::max(offset, next_offset(other.offset + other.need.bytes, need.bytes));
    }
    const auto before = [&](const placement& other) { return other.offset <= offset; };
    placed.insert(std::partition_point(placed.begin(), placed.end(), before), {offset, need});
    plan.offsets[index] = offset;
    plan.bytes = std::max(plan.bytes, offset + need.bytes);
  }
  return plan;
}

}
