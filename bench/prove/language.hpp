// The mid-end's language, with the further operators and words that peepholes are written in.
#pragma once
#include <midend/encodings.hpp>

namespace peepholes {
using namespace midend;
using namespace graft::captures;

template <fixed_string Name, fixed_string Term, std::int64_t (*Function)(word, word),
          bool Divides = false>
struct encoded_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 2, .pure = true};
  using traits = list<encoding>;

  width infer(width a, width b) const { return same(a, b); }

  word evaluate(run_state& run, word a, word b) const {
    if (Divides && b.bits == 0)
      return run.undefined("division by zero");
    return wrap(a.type, Function(a, b));
  }

  smt::terms implement(encoding, smt_node& n) const {
    return Divides ? divided(n, Term.view()) : message(Term.view());
  }
};

inline std::int64_t shifted_with_sign(word a, word by) {
  return a.as_signed() >> std::min(by.bits, 63U);
}
inline std::int64_t quotient(word a, word b) { return a.bits / b.bits; }
inline std::int64_t residue(word a, word b) { return a.bits % b.bits; }
inline std::int64_t lesser(word a, word b) { return std::min(a.bits, b.bits); }
inline std::int64_t greater(word a, word b) { return std::max(a.bits, b.bits); }

using ashr_op = encoded_op<"ashr", "(bvashr $0 $1)", shifted_with_sign>;
using udiv_op = encoded_op<"udiv", "bvudiv", quotient, true>;
using urem_op = encoded_op<"urem", "bvurem", residue, true>;
using umin_op = encoded_op<"umin", "(ite (bvult $0 $1) $0 $1)", lesser>;
using umax_op = encoded_op<"umax", "(ite (bvult $0 $1) $1 $0)", greater>;

inline constexpr op<ashr_op> ashr;
inline constexpr op<udiv_op> udiv;
inline constexpr op<urem_op> urem;
inline constexpr op<umin_op> umin;
inline constexpr op<umax_op> umax;

inline constexpr auto eq = cmp.with<"is", test::eq>;
inline constexpr auto ne = cmp.with<"is", test::ne>;
inline constexpr auto slt = cmp.with<"is", test::slt>;
inline constexpr auto sge = cmp.with<"is", test::sge>;
inline constexpr auto ult = cmp.with<"is", test::ult>;
inline constexpr auto uge = cmp.with<"is", test::uge>;

inline constexpr capture<"c"> c;
inline constexpr capture<"d"> d;
/// A condition has one bit, whatever the width of the rest.
inline constexpr auto flag = typed<width::i1>(w);
inline constexpr auto zero = like(x, lit<0>);

constexpr auto negate(auto a) { return sub(lit<0>, a); }
constexpr auto inv(auto a) { return bit_xor(a, lit<-1>); }

inline proof_settings<integers> settings_at(width type) {
  proof_settings<integers> settings = whole_language();
  settings.types = {type};
  settings.operations = {add_op{},  sub_op{},  mul_op{},  and_op{},  or_op{},
                         xor_op{},  shl_op{},  lshr_op{}, ashr_op{}, sdiv_op{},
                         srem_op{}, udiv_op{}, urem_op{}, umin_op{}, umax_op{}};
  return settings;
}

} // namespace peepholes
