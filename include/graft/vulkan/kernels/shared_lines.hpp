// Lets neighbouring invocations share a line, and merge what each has found.
#pragma once
#include <graft/vulkan/kernels/long_sums.hpp>
#include <graft/vulkan/kernels/usual_size.hpp>

#include <algorithm>
#include <bit>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view rows_prelude = R"glsl(
// LANES invocations share a line. The last workgroup repeats the last line, to reach the barriers.
#define LINE_OF(id) min(id / LANES, LINES - 1)
#define IS_REPEAT(id) (id / LANES >= LINES)
#define LANE (int(gl_LocalInvocationID.x) % LANES)

#define FOR_MY_PART(i, statement)                             \
  for (int base = LANE; base < LENGTH; base += LANES * DEPTH) \
    UNROLL(u, DEPTH) {                                        \
      int i = base + u * LANES;                               \
      if (u == 0 || i < LENGTH) { statement; }                \
    }

#define SUM_MY_PART(type, total, i, term)                      \
  {                                                            \
    type lost = type(0);                                       \
    FOR_MY_PART(i, ACCUMULATE(type, total, lost, term))        \
  }

#if LANES == 1
#define MERGE_LANES(mine, merge)
#else
shared PARTIAL partials[WORKGROUP];
#define MERGE_LANES(mine, merge)                                    \
  UNROLL(level, findMSB(LANES)) {                                   \
    partials[gl_LocalInvocationIndex] = mine;                       \
    barrier();                                                      \
    mine = merge(partials[gl_LocalInvocationIndex & ~(1 << level)], \
                 partials[gl_LocalInvocationIndex | 1 << level]);   \
    barrier();                                                      \
  }
#endif
)glsl";

/// Chooses how many invocations share a line, and dispatches `source`, which reads it `passes`
/// times, and whose totals are of `element`.
inline void dispatch_rows(kernel& k, const profile& target, const size_expr& count,
                          const size_expr& length, dtype element, std::int64_t passes,
                          std::string_view source) {
  const std::int64_t longest = std::min(length.range().high, target.storage_bytes / 4);
  const std::int64_t usual = usual_size(length, usual_line);
  const std::int64_t steps = (most_loop_steps - 1024) / passes;
  const std::int64_t wanted = std::max(usual / target.row_share, longest / steps + 1);
  const std::int64_t lanes =
      std::min(std::int64_t(std::bit_ceil(std::uint64_t(wanted))), target.workgroup);
  const std::int64_t depth =
      std::min(longest / lanes / steps + 1, length.is_static() ? longest + 1 : 4);
  define_accumulate(k, element, longest / lanes > 256 ? longest : 0);
  k.define("LINES", count);
  k.define("LENGTH", length);
  k.define("LANES", lanes);
  k.define("DEPTH", depth);
  k.dispatch(message(rows_prelude, source),
             ceil_div(count * lanes, target.workgroup) * target.workgroup,
             ceil_div(length, lanes * depth) * passes);
}

}
