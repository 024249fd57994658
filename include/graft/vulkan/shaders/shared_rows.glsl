// @param LINES LENGTH LANES DEPTH: A step of the loop takes DEPTH elements.
// @param SPAN: So many lanes merge by shuffles, and the rest through shared memory.
// @param PARTIAL: The type of what the lanes merge.
// @optional ACCUMULATE: How a term is added, unless compensated_sum says so.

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

#if SPAN == 1
#define MERGE_IN_SUBGROUP(mine, merge)
#else
#define EXCHANGED subgroupShuffleXor
#define MERGE_IN_SUBGROUP(mine, merge) \
  UNROLL(level, findMSB(SPAN)) mine = merge(mine, EXCHANGED(mine, 1 << level));
#endif

#if LANES == SPAN
#define MERGE_LANES MERGE_IN_SUBGROUP
#else
shared PARTIAL partials[WORKGROUP];
#define MERGE_LANES(mine, merge)                                       \
  MERGE_IN_SUBGROUP(mine, merge)                                       \
  UNROLL(level, findMSB(LANES / SPAN)) {                               \
    partials[gl_LocalInvocationIndex] = mine;                          \
    barrier();                                                         \
    mine = merge(partials[gl_LocalInvocationIndex & ~(SPAN << level)], \
                 partials[gl_LocalInvocationIndex | SPAN << level]);   \
    barrier();                                                         \
  }
#endif
