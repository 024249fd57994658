// Rules that equality saturation cannot use, in the format of mistakes.cpp.
#include <graft/saturation.hpp>

using namespace graft;
using namespace graft::captures;

struct wholes {
  using type = int;
};

struct minus_op {
  static constexpr op_signature signature{.name = "minus", .operands = 1, .pure = true};
  int infer(int a) const { return a; }
};

struct fetch_op {
  static constexpr op_signature signature{.name = "fetch", .operands = 1, .reads = true};
  int infer(int a) const { return a; }
};

inline constexpr op<minus_op> minus;
inline constexpr op<fetch_op> fetch;
inline constexpr rule cancel{"cancel", minus(minus(x)), x};

struct search : saturate<node_count, cancel> {};

#if MISTAKE == 1 // says: saturate cannot use a rule with several roots
                 // names: two_at_once
inline constexpr rule two_at_once{"two", together(minus(x), minus(minus(x))), together(x, x)};
struct wrong : saturate<node_count, cancel, two_at_once> {};

#elif MISTAKE == 2 // says: saturate cannot use a rule on operators that are not pure
                   // names: through_memory
inline constexpr rule through_memory{"through-memory", minus(fetch(x)), x};
struct wrong : saturate<node_count, through_memory> {};

#elif MISTAKE == 3 // says: saturate cannot use a rule that erases its root
                   // names: gone
inline constexpr rule gone{"gone", minus(x), erased};
struct wrong : saturate<node_count, gone> {};

#elif MISTAKE == 4 // says: saturate cannot use a rule that applies once
                   // names: wrap
inline constexpr auto wrap = once(rule{"wrap", minus(x), minus(minus(minus(x)))});
saturation_report use(egraph<wholes>& forms) { return forms.saturate<wrap>(); }

#elif MISTAKE == 5 // says: saturate cannot use a rule that asks a backward analysis
                   // names: is_needed
struct is_needed : backward_analysis<"needed", bool> {
  static bool transfer(const graph<wholes>&, node_id, std::size_t, variadic<bool>) { return true; }
  static bool join(bool a, bool b) { return a || b; }
};
inline constexpr rule unneeded{
    "unneeded", where(minus(x), [](auto m) { return !fact_of<is_needed>(m, x); }), x};
bool use(graph<wholes>& g) { return saturate<node_count, unneeded>::run(g); }

#elif MISTAKE == 6 // says: a cost is a type with operator
struct no_cost {};
bool use(graph<wholes>& g) { return saturate<no_cost, cancel>::run(g); }
#endif
