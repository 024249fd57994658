// Lets neighbouring invocations share a line, and merge what each has found.
#pragma once
#include <graft/vulkan/kernels/long_sums.hpp>
#include <graft/vulkan/kernels/usual_size.hpp>

#include <algorithm>
#include <bit>

namespace graft::inline v0::vulkan::detail {

/// Mesa's CPU driver shuffles doubles wrongly.
inline std::int64_t shuffle_span(const profile& target, dtype element) {
  return element == dtype::float64 ? 1 : target.shuffle_span;
}

/// Chooses how many invocations share a line, and dispatches `source`, which reads it `passes`
/// times, and whose lanes merge values of `element`.
inline void dispatch_rows(kernel& k, const profile& target, const size_expr& count,
                          const size_expr& length, dtype element, std::int64_t passes,
                          const shaders::file& source) {
  constexpr std::int64_t least_share = 4;
  const std::int64_t longest = std::min(length.range().high, target.storage_bytes / 4);
  const std::int64_t usual = usual_size(length, usual_line);
  const std::int64_t steps = (most_loop_steps - 1024) / passes;
  const std::int64_t idle = divide_up(busy_invocations(target), usual_size(count));
  const std::int64_t wanted = std::max(
      {usual / target.row_share, std::min(idle, usual / least_share), longest / steps + 1});
  const std::int64_t lanes =
      std::min(std::int64_t(std::bit_ceil(std::uint64_t(wanted))), target.workgroup);
  const std::int64_t span = std::min(lanes, shuffle_span(target, element));
  const std::int64_t depth =
      std::min(longest / lanes / steps + 1, length.is_static() ? longest + 1 : 4);
  define_accumulate(k, element, longest / lanes > 256 ? longest : 0);
  if (span > 1)
    k.require_shuffles(span);
  k.define("LINES", count);
  k.define("LENGTH", length);
  k.define("LANES", lanes);
  k.define("SPAN", span);
  k.define("DEPTH", depth);
  k.include(shaders::shared_rows);
  k.set_work(count * length * passes);
  // A barrier needs all of a workgroup.
  const std::int64_t unit = lanes == span ? 1 : target.workgroup;
  k.dispatch(source, ceil_div(count * lanes, unit) * unit,
             ceil_div(length, lanes * depth) * passes);
}

}
