// What the language means to a solver.
#pragma once
#include "arithmetic.hpp"
#include "effects.hpp"

#include <graft/proofs.hpp>

namespace midend {

using encoding = smt::encoding<integers>;
using smt_node = smt::node<integers>;

inline smt::sort<word> sort_of(width t) {
  return smt::bit_vector(bits_in(t))
      .as([t](std::int64_t bits) { return wrap(t, bits); }, &word::bits);
}

inline smt::memory<integers::state> flat_memory() {
  return {smt::bit_vector(32), smt::bit_vector(32),
          [](const integers::state& memory, std::uint32_t at) {
            return memory.contains(at) ? memory.at(at) : initial_word(at);
          },
          [](integers::state& memory, std::uint32_t at, std::uint32_t held) { memory[at] = held; }};
}

inline std::string divided(smt_node& n, std::string_view division) {
  n.undefined_if(smt::apply("=", n[1], n.literal(n.result_type(), {})));
  return smt::apply(division, n[0], n[1]);
}

inline void attach_arithmetic(option_set& options) {
  attach<encoding, add_op>(options, smt::formula<"(bvadd $0 $1)">);
  attach<encoding, sub_op>(options, smt::formula<"(bvsub $0 $1)">);
  attach<encoding, mul_op>(options, smt::formula<"(bvmul $0 $1)">);
  attach<encoding, and_op>(options, smt::formula<"(bvand $0 $1)">);
  attach<encoding, or_op>(options, smt::formula<"(bvor $0 $1)">);
  attach<encoding, xor_op>(options, smt::formula<"(bvxor $0 $1)">);
  attach<encoding, shl_op>(options, smt::formula<"(bvshl $0 $1)">);
  attach<encoding, lshr_op>(options, smt::formula<"(bvlshr $0 $1)">);
  attach<encoding, select_op>(options, smt::formula<"(ite (= $0 #b1) $1 $2)">);
  attach<encoding, sdiv_op>(options, [](sdiv_op, smt_node& n) { return divided(n, "bvsdiv"); });
  attach<encoding, srem_op>(options, [](srem_op, smt_node& n) { return divided(n, "bvsrem"); });
  attach<encoding, divrem_op>(options, [](divrem_op, smt_node& n) {
    return smt::terms{divided(n, "bvsdiv"), "(bvsrem $0 $1)"};
  });
  attach<encoding, cmp_op>(options, [](cmp_op compare, smt_node&) {
    const char* tests[]{"=", "distinct", "bvslt", "bvsge", "bvult", "bvuge"};
    return message("(ite (", tests[int(compare.is)], " $0 $1) #b1 #b0)");
  });
  attach<encoding, resize_op>(options, [](resize_op change, smt_node&) {
    return message("((_ extract ", bits_in(change.to) - 1, " 0) ((_ zero_extend 31) $0))");
  });
}

/// A loop has no encoding, since nothing bounds its rounds.
inline void attach_effects(option_set& options) {
  attach<encoding, load_op>(options, [](load_op, smt_node& n) { return n.load(n[0]); });
  attach<encoding, store_op>(options, [](store_op, smt_node& n) {
    n.store(n[0], n[1]);
    return smt::terms{};
  });
  attach<encoding, call_op>(
      options, [](const call_op& call, smt_node& n) { return n.call(call.callee, n.operands()); });
  attach<encoding, if_op>(options, [](const if_op& fork, smt_node& n) {
    std::vector<std::string> results = n.call(fork.yes, n.operands(1), "(= $0 #b1)");
    const std::vector<std::string> others = n.call(fork.no, n.operands(1), "(= $0 #b0)");
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = smt::apply("ite", "(= $0 #b1)", results[i], others[i]);
    return results;
  });
}

/// Every width, and every operator that has an encoding.
inline proof_settings<integers> whole_language() {
  proof_settings<integers> settings{
      .types = {width::i1, width::i8, width::i32},
      .operations = {add_op{}, sub_op{}, mul_op{}, and_op{}, or_op{}, xor_op{}, shl_op{}, lshr_op{},
                     sdiv_op{}, srem_op{}, divrem_op{}, select_op{}, load_op{}, store_op{},
                     call_op{{"f"}, {width::i32}}, if_op{{"f"}, {"g"}, {width::i32}}},
      .sort_of = sort_of,
      .memory = flat_memory()};
  for (const width to : settings.types)
    settings.operations.emplace_back(resize_op{to});
  for (std::size_t i = 0; i < names_of(test{}).size(); ++i)
    settings.operations.emplace_back(cmp_op{test(i)});
  attach_arithmetic(settings.options);
  attach_effects(settings.options);
  return settings;
}

} // namespace midend
