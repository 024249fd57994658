// What every shader begins with.
// @param WORKGROUP INVOCATIONS: How many run together, and how many in all.
// @optional STATUS: The uvec4 in which a failure is recorded.

#define UNROLL(i, n) [[unroll]] for (int i = 0; i < (n); ++i)

#ifdef STATUS
#define CAN_FAIL 1
bool has_failed() { return STATUS.x != 0u; }
void report_failure(uvec2 culprit) {
  if (atomicCompSwap(STATUS.x, 0u, dispatch) == 0u) STATUS.zw = culprit;
}
#else
#define CAN_FAIL 0
#endif
