// A flat pattern, read once more for matching against classes.
#pragma once
#include <graft/match/detail/flat_pattern.hpp>
#include <graft/saturation/detail/symbol_table.hpp>

namespace graft::inline v0::detail {

enum class step_kind : std::uint8_t {
  capture,
  any,
  absent,
  node,
  literal,
  constant, ///< Also `pow2`.
  typed,
  as,
  guard,
  result,
  maybe,
  one_of,
  many,
  /// `only_use` is ignored, and `with` is tested at its node.
  transparent,
};

/// One for each part, in the same order.
struct pattern_step {
  enum answer : std::uint8_t { unasked, no, yes };

  const part* at;
  step_kind kind;
  std::uint8_t size;
  /// The number of its capture, if it has one.
  std::uint8_t slot = 0;
  /// Of a node: how many `with` stand right above it.
  std::uint8_t attribute_tests = 0;
  /// Of a node that names its operator.
  symbol_family family = hidden_family;
  /// Whether each symbol suits it, or for `typed` each type.
  mutable record_array<answer> answers = {};

  const pattern_step* first_child() const { return this + 1; }
  const pattern_step* next() const { return this + size; }

  template <class Ask>
  [[gnu::always_inline]] bool remembered(std::uint32_t key, const Ask& ask) const {
    answers.extend_to(key + 1);
    if (answers[key] == unasked)
      answers[key] = ask() ? yes : no;
    return answers[key] == yes;
  }
};

class pattern_plan {
public:
  struct named_slot {
    std::uint64_t name;
    /// That of the first part to have the name: `node`, `many`, or any other for one value.
    step_kind kind;
  };

  std::vector<pattern_step> steps;
  std::vector<named_slot> captures;
  /// Those that a root may be of. It is empty if any will do.
  std::vector<symbol_family> root_families;
  bool has_guards = false;

  pattern_plan(const part& top, symbol_table& symbols) {
    for (const part* at = &top; at != top.next(); ++at) {
      pattern_step& step = steps.emplace_back(pattern_step{at, kind_of(*at), at->size});
      if (at->capture.id != 0)
        step.slot = slot_for({at->capture.id, step.kind});
      if (at->op_id != 0)
        step.family = symbols.family_of(at->op_id);
      for (const part* above = at; above != &top && is_attribute_test(above[-1]); --above)
        ++step.attribute_tests;
      has_guards = has_guards || step.kind == step_kind::guard;
    }
    root_families = {constant_family};
    if (!list_root_families(steps[0]))
      root_families.clear();
  }

  std::uint8_t slot_of(std::uint64_t name) const {
    return static_cast<std::uint8_t>(std::ranges::find(captures, name, &named_slot::name) -
                                     captures.begin());
  }

private:
  static bool is_attribute_test(const part& at) { return at.test != nullptr && at.word == "with"; }

  static step_kind kind_of(const part& at) {
    using enum step_kind;
    if (at.role == part_role::node)
      return node;
    if (at.role == part_role::leaf && at.capture.id != 0)
      return capture;
    constexpr std::pair<std::string_view, step_kind> words[]{
        {"any", any},          {"absent", absent},       {"lit", literal},   {"constant", constant},
        {"pow2", constant},    {"typed", typed},         {"as", as},         {"where", guard},
        {"result", result},    {"maybe", maybe},         {"one_of", one_of}, {"many", many},
        {"with", transparent}, {"only_use", transparent}};
    for (const auto& [word, kind] : words)
      if (word == at.word)
        return kind;
    fail("saturate cannot match ", at.word);
  }

  std::uint8_t slot_for(named_slot wanted) {
    if (slot_of(wanted.name) == captures.size())
      captures.push_back(wanted);
    return slot_of(wanted.name);
  }

  /// Returns false if the step matches at any operator.
  bool list_root_families(const pattern_step& top) {
    if (top.kind == step_kind::literal || top.kind == step_kind::constant)
      return true;
    if (top.kind == step_kind::node && top.family != hidden_family) {
      if (std::ranges::count(root_families, top.family) == 0)
        root_families.push_back(top.family);
      return true;
    }
    if (top.kind == step_kind::node || top.size == 1)
      return false;
    for (const pattern_step* child = top.first_child(); child != top.next(); child = child->next())
      if (!list_root_families(*child))
        return false;
    return true;
  }
};

}
