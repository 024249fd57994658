#include <graft/termination.hpp>

#include <iostream>

using namespace graft;
using namespace graft::captures;

template <fixed_string Name, std::size_t Operands> struct arithmetic_op {
  static constexpr op_signature signature{
      .name = Name.view(), .operands = Operands, .pure = true, .commutative = Operands == 2};
};

inline constexpr op<arithmetic_op<"add", 2>> add;
inline constexpr op<arithmetic_op<"mul", 2>> mul;
inline constexpr op<arithmetic_op<"neg", 1>> neg;

inline constexpr rule cancel{"cancel", neg(neg(x)), x};
inline constexpr rule push_neg{"push-neg", neg(add(x, y)), add(neg(x), neg(y))};
inline constexpr rule distribute{"distribute", mul(x, add(y, z)), add(mul(x, y), mul(x, z))};
inline constexpr rule factor{"factor", add(mul(x, y), mul(x, z)), mul(x, add(y, z))};

struct expand : rewrite_pass<"expand", cancel, push_neg, distribute> {};
struct collect : rewrite_pass<"collect", cancel, factor> {};

static_assert(terminates<expand>);
static_assert(terminates<pipeline<expand, fixpoint<collect, cse, dce>>>);

int main() {
  constexpr termination_verdict verdict = termination_of<fixpoint<expand, collect>>;
  static_assert(!verdict && verdict.blames("factor"));
  std::cout << to_string(verdict) << '\n';
}
