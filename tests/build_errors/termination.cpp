// Passes that cannot be shown to end, in the format of mistakes.cpp.
#include <graft/termination.hpp>

using namespace graft;
using namespace graft::captures;

struct neg_op {
  static constexpr op_signature signature{.name = "neg", .operands = 1, .pure = true};
};

struct add_op {
  static constexpr op_signature signature{
      .name = "add", .operands = 2, .pure = true, .commutative = true};
};

inline constexpr op<neg_op> neg;
inline constexpr op<add_op> add;
inline constexpr rule cancel{"cancel", neg(neg(x)), x};
inline constexpr rule push{"push-inwards", neg(add(x, y)), add(neg(x), neg(y))};

struct tidy_up : rewrite_pass<"tidy-up", cancel, push> {};
static_assert(terminates<fixpoint<tidy_up, cse, dce>>);

#if MISTAKE == 1 // says: the pass might not end, since no order was found
                 // names: might_not_end<[^>]*>."push-inwards"[^>]*>."pull-outwards"
inline constexpr rule pull{"pull-outwards", add(neg(x), neg(y)), neg(add(x, y))};
struct wrong : rewrite_pass<"wrong", cancel, push, pull> {};
static_assert(terminates<wrong>);

#elif MISTAKE == 2 // says: the result of the rule named here is not a tree
                   // names: might_not_end<[^>]*>."by-lambda"
inline constexpr rule by_lambda{"by-lambda", add(x, x), [](auto m) { return m[x]; }};
static_assert(terminates<fixpoint<tidy_up, rewrite_pass<"wrong", by_lambda>>>);

#elif MISTAKE == 3 // says: it has a run of its own
                   // names: might_not_end<[^>]*>."by-hand"
struct wrong : pass<"by-hand"> {};
static_assert(terminates<pipeline<tidy_up, wrong>>);

#elif MISTAKE == 4 // says: put a rule in rewrite_pass
static_assert(terminates<decltype(cancel)>);
#endif
