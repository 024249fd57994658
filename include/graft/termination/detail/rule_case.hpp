// A rule with one choice made at each of its alternatives, as terms.
#pragma once
#include <graft/termination/detail/head.hpp>

namespace graft::inline v0::detail::ordering {

inline constexpr int most_terms = 192;
inline constexpr int most_steps = 16;

/// A variable or an operator. Its operands follow it, each with its own.
struct term {
  head top = {};
  bool is_variable = false;
  /// Of a variable: it stands for any number of operands.
  bool is_run = false;
  /// Equal for one variable, and for operators that are known to have equal attributes too.
  int identity = 0;
  int size = 1;
  /// Of the pattern: the rewrite certainly retires this node.
  bool dies = false;
  bool is_root = false;
  /// Of the result: the rewrite adds this node, and did not capture it.
  bool is_new = false;
};

/// One root, and a value that may replace it, as positions among the terms.
struct step {
  int from = 0;
  int to = 0;
};

struct rule_case {
  /// Those of the pattern, and from `result` on those of the result.
  bounded<term, most_terms> terms;
  int result = 0;
  bounded<step, most_steps> steps;
  /// Whether it does more than replace one node by one value, made of what lies below that node.
  bool is_joint = false;
  /// Whether the result may hold a capture that lies below no root.
  bool reaches_aside = false;
  bool is_too_large = false;
};

/// What must be shown to go down.
struct obligation {
  const rule_case* in = nullptr;
  step of = {};
  /// Its position among all the rules that run together.
  int rule = 0;
  bool applies_once = false;
};

inline constexpr int most_obligations = 1024;

/// Positions in a list of obligations.
struct obligation_set {
  std::uint64_t words[most_obligations / 64]{};

  /// The positions below `count`.
  static constexpr obligation_set first(int count) {
    obligation_set all;
    for (int i = 0; i < count; i += 64)
      all.words[i / 64] =
          count - i >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << (count - i)) - 1;
    return all;
  }

  constexpr bool has(int i) const { return (words[i / 64] >> i % 64 & 1) != 0; }
  constexpr void add(int i) { words[i / 64] |= std::uint64_t{1} << i % 64; }
  constexpr void remove(int i) { words[i / 64] &= ~(std::uint64_t{1} << i % 64); }

  friend constexpr bool operator==(const obligation_set&, const obligation_set&) = default;
};

}
