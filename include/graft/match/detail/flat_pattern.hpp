// A pattern flattened to constant data. Matching, the decision tree and explanations all read it,
// so a pattern costs no code but that of its guards.
#pragma once
#include <graft/ir/value.hpp>
#include <graft/support/error.hpp>
#include <graft/support/type_key.hpp>

#include <cstdint>

namespace graft::inline v0::detail {

enum class part_role : std::uint8_t {
  leaf,    ///< Has no children.
  node,    ///< Its children match the operands of an operator.
  wrapper, ///< Its one child must match the same node.
  choice,  ///< Its children match the same node, but need not.
  spread,  ///< Stands for any number of operands.
  sequel,  ///< Its first child must match the same node, and its second the last write before that.
  roots,   ///< Its children match several roots.
};

class search;
struct root_join;

/// What a capture holds: a value, or `count` operands of `node` from position `index` on.
struct captured {
  node_id node;
  std::uint32_t index;
  std::uint32_t count;

  stored_value single() const { return {node, index}; }
};

struct part_name {
  std::string_view text = {};
  /// 0 if there is no name.
  std::uint64_t id = 0;
};

/// Of a capture or a trait, or of nothing if `Named` is void.
template <class Named> inline constexpr part_name name_of{Named::name, Named::id};
template <> inline constexpr part_name name_of<void>{};

/// A question about a value, with the answer that a pattern wants. A decision tree asks each
/// question once, however many patterns wait for different answers.
struct value_test {
  /// Equal for tests that ask the same.
  std::uint64_t question;
  std::int64_t wanted;
  /// Gives nothing where the question makes no sense.
  std::optional<std::int64_t> (*ask)(search&, stored_value);
  /// Why a value with another answer does not match.
  const char* reason;
  /// What the pattern has between its angle brackets, if anything.
  std::string (*argument)() = nullptr;
};

/// One combinator. Its children follow it, each with its own children.
struct part {
  std::string_view word;
  part_role role = part_role::leaf;
  bool (*matcher)(search&, const part&, stored_value) = nullptr;
  /// That of a spread.
  bool (*run_matcher)(search&, const part&, captured) = nullptr;
  part_name capture = {};
  std::string_view guard = {};
  /// Runs the guard, once its pattern has matched the value.
  bool (*guard_holds)(const search&, stored_value) = nullptr;
  /// Each is 0 unless the part asks for one.
  std::uint64_t op_id = 0;
  std::uint64_t trait = 0;
  /// Set with `op_id`.
  const type_key* op_type = nullptr;
  const value_test* test = nullptr;
  /// Set for the role `roots`.
  const root_join* join = nullptr;
  /// Of a node: how many leading operands may come in any order, if that is known.
  std::uint8_t commuting = 0;
  /// Of a node: whether its operator may be one that reads memory.
  bool may_read = true;
  /// Of a node: whether its operator is known not to be pure.
  bool is_effect = false;
  std::int32_t result = -1;

  // The rest is derived from the children.
  /// How many parts it spans, itself included.
  std::uint8_t size = 1;
  /// How many children stand for one operand each, in all and before any spread.
  std::uint8_t singles = 0;
  std::uint8_t leading_singles = 0;
  std::uint8_t spreads = 0;

  constexpr const part* first_child() const { return this + 1; }
  constexpr const part* next() const { return this + size; }
  bool matches(search& s, stored_value v) const { return matcher(s, *this, v); }
};

/// Through how many operators the pattern looks, at most.
constexpr int depth_of(const part& top) {
  int deepest = 0;
  for (const part* child = top.first_child(); child != top.next(); child = child->next())
    if (const int depth = depth_of(*child); depth > deepest)
      deepest = depth;
  return deepest + (top.role == part_role::node || top.role == part_role::sequel ? 1 : 0);
}

constexpr bool may_match_read(const part& top) {
  for (const part* each = &top; each != top.next(); ++each)
    if (each->role == part_role::node && each->may_read)
      return true;
  return false;
}

/// The part that has the pattern's several roots, or null if it has one.
constexpr const part* several_roots_of(const part* top) {
  while (top->role == part_role::wrapper)
    top = top->first_child();
  return top->role == part_role::roots ? top : nullptr;
}

/// Much as its author wrote it.
inline std::string to_string(const part& top) {
  std::string text(top.word);
  if (top.test != nullptr && top.test->argument != nullptr)
    text += message("<", top.test->argument(), ">");
  if (top.test != nullptr && top.word == "with") {
    std::string inner = to_string(*top.first_child());
    return inner.insert(inner.find('('), "." + text);
  }
  if (top.result >= 0)
    text += message("<", top.result, ">");
  if (top.role == part_role::leaf)
    return text;
  if (!top.guard.empty() && !top.first_child()->guard.empty()) {
    std::string inner = to_string(*top.first_child());
    return inner.insert(inner.size() - 1, message(", \"", top.guard, "\""));
  }
  const bool is_named = top.capture.id != 0 && top.role == part_role::node;
  text += is_named ? message("[", top.capture.text, "](") : message("(", top.capture.text);
  for (const part* child = top.first_child(); child != top.next(); child = child->next())
    text += message(text.back() == '(' ? "" : ", ", *child);
  return text + (top.guard.empty() ? ")" : message(", \"", top.guard, "\")"));
}

}
