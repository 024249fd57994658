// A pattern as plain data, from which decision trees are built and failed matches are explained.
#pragma once
#include <graft/support/error.hpp>

#include <cstdint>

namespace graft::inline v0::detail {

enum class part_role : std::uint8_t {
  leaf,    ///< Has no children.
  node,    ///< Its children match the operands of an operator.
  wrapper, ///< Its one child must match the same node.
  choice,  ///< Its children match the same node, but need not.
  spread,  ///< Stands for any number of operands.
};

/// One combinator. Its children follow it, each with its own children.
struct part {
  std::string_view word;
  part_role role = part_role::leaf;
  /// How many parts it spans, itself included.
  int size = 1;
  std::string_view capture = {};
  std::string_view guard = {};
  /// 0 unless it takes just one operator.
  std::uint64_t op_id = 0;
  /// How many leading operands may come in any order.
  std::size_t commuting = 0;
  int result = -1;

  constexpr const part* first_child() const { return this + 1; }
  constexpr const part* next() const { return this + size; }
};

/// Through how many operators the pattern looks, at most.
constexpr int depth_of(const part& top) {
  int deepest = 0;
  for (const part* child = top.first_child(); child != top.next(); child = child->next())
    if (const int depth = depth_of(*child); depth > deepest)
      deepest = depth;
  return deepest + (top.role == part_role::node ? 1 : 0);
}

/// Much as its author wrote it.
inline std::string to_string(const part& top) {
  std::string text(top.word);
  if (top.result >= 0)
    text += message("<", top.result, ">");
  if (!top.capture.empty())
    text += message("[", top.capture, "]");
  if (top.role == part_role::leaf)
    return text;
  text += '(';
  for (const part* child = top.first_child(); child != top.next(); child = child->next())
    text += message(child == top.first_child() ? "" : ", ", *child);
  return text + (top.guard.empty() ? ")" : message(", \"", top.guard, "\")"));
}

}
