// The patterns of a pass, merged at compile time so that a test they share is made once.
//
// A state asks about the values at some paths from the root: which operator gives one, or what a
// `value_test` says of it. Each answer leads to another state. The rules of the states that are
// reached are the only ones that can match.
#pragma once
#include <graft/match/detail/search.hpp>

#include <bit>

namespace graft::inline v0::detail {

/// The way from a root to a node: one byte a step, the first step lowest. A step is one more than
/// an operand's position, or `either` plus the number of operands that commute.
struct operand_path {
  static constexpr unsigned either = 0x80;
  std::uint64_t steps = 0;

  constexpr bool empty() const { return steps == 0; }
  constexpr bool can_take(std::size_t count) const { return count < either && steps >> 56 == 0; }
  /// Whether it leads to several operands, which commute.
  constexpr bool forks() const { return (steps & either * 0x0101010101010101U) != 0; }
  constexpr unsigned first() const { return steps & 0xff; }
  constexpr operand_path rest() const { return {steps >> 8}; }

  constexpr operand_path then(std::size_t step) const {
    return {steps | std::uint64_t{step} << (std::bit_width(steps) + 7) / 8 * 8};
  }
};

// Questions and leaves are linked lists, in which 0 ends the list.

struct tree_state {
  std::uint32_t first_question = 0;
  std::uint32_t first_leaf = 0;
};

struct tree_question {
  operand_path path;
  /// Null if it asks for the operator.
  const value_test* test = nullptr;
  std::uint32_t next = 0;
};

struct tree_leaf {
  std::uint32_t rule = 0;
  std::uint32_t next = 0;
};

struct tree_answer {
  /// The id of an operator, or the number that a test gives.
  std::uint64_t key = 0;
  std::uint32_t question = 0;
  std::uint32_t state = 0;
};

/// The answer's slot in an open-addressed table, or the free one where it belongs.
constexpr std::size_t answer_slot(const tree_answer* table, std::size_t size,
                                  std::uint32_t question, std::uint64_t key) {
  std::size_t slot = ((key + question) * 0x9e3779b97f4a7c15 >> 40) & (size - 1);
  while (table[slot].question != 0 && (table[slot].question != question || table[slot].key != key))
    slot = (slot + 1) & (size - 1);
  return slot;
}

struct decision_tree {
  const tree_state* states;
  const tree_question* questions;
  const tree_leaf* leaves;
  const tree_answer* answers;
  std::size_t answer_slots;
};

/// `Capacity` is a power of two above the number of parts in all the patterns.
template <std::size_t Capacity> class tree_builder {
public:
  constexpr explicit tree_builder(const auto& rules) {
    for (std::uint32_t rule = 0; rule < rules.size(); ++rule)
      add_root(*rules[rule].flat_pattern, rule);
  }

  constexpr decision_tree tree() const {
    return {states_, questions_, leaves_, answers_, 2 * Capacity};
  }

private:
  constexpr void add_root(const part& top, std::uint32_t rule) {
    const part* core = &top;
    while (core->role == part_role::wrapper || core->role == part_role::sequel)
      core = core->first_child();
    if (core->role == part_role::choice || core->role == part_role::roots) {
      for (const part* child = core->first_child(); child != core->next(); child = child->next())
        add_root(*child, rule);
      return;
    }
    tree_state& last = states_[add_tests(top, {}, 0)];
    leaves_[++leaf_count_] = {rule, last.first_leaf};
    last.first_leaf = leaf_count_;
  }

  /// Returns the state in which all that the pattern certainly needs has been found.
  /// Below `result<N>`, a pattern matches another value than the one at the path.
  constexpr std::uint32_t add_tests(const part& top, operand_path path, std::uint32_t state,
                                    bool is_at_path = true) {
    if (top.role == part_role::wrapper || top.role == part_role::sequel)
      state = add_tests(*top.first_child(), path, state, is_at_path && top.result <= 0);
    // The first state asks only for the root's operator.
    if (top.test != nullptr && is_at_path && state != 0)
      return follow(question_for(state, path, top.test), std::uint64_t(top.test->wanted));
    if (top.op_id == 0)
      return state;
    state = follow(question_for(state, path, nullptr), top.op_id);
    std::size_t position = 0;
    for (const part* child = top.first_child();
         child != top.next() && child->role != part_role::spread && path.can_take(++position);
         child = child->next()) {
      const bool commutes = position <= top.commuting;
      state =
          add_tests(*child, path.then(commutes ? path.either + top.commuting : position), state);
    }
    return state;
  }

  constexpr std::uint32_t question_for(std::uint32_t state, operand_path path,
                                       const value_test* test) {
    const auto id_of = [](const value_test* of) { return of != nullptr ? of->question : 0; };
    std::uint32_t& first = states_[state].first_question;
    for (std::uint32_t asked = first; asked != 0; asked = questions_[asked].next)
      if (questions_[asked].path.steps == path.steps &&
          id_of(questions_[asked].test) == id_of(test))
        return asked;
    questions_[++question_count_] = {path, test, first};
    return first = question_count_;
  }

  constexpr std::uint32_t follow(std::uint32_t question, std::uint64_t key) {
    tree_answer& answer = answers_[answer_slot(answers_, 2 * Capacity, question, key)];
    if (answer.question == 0)
      answer = {key, question, ++state_count_};
    return answer.state;
  }

  tree_state states_[Capacity]{};
  tree_question questions_[Capacity]{};
  tree_leaf leaves_[Capacity]{};
  tree_answer answers_[2 * Capacity]{};
  std::uint32_t state_count_ = 0;
  std::uint32_t question_count_ = 0;
  std::uint32_t leaf_count_ = 0;
};

/// Walks decision trees. It keeps its buffers from one node to the next.
class tree_walker {
public:
  explicit tree_walker(search& s) : search_(s), links_(s.links) {}

  /// The rules that may match at `root`, in the order in which they were listed.
  std::span<const std::uint32_t> candidates(const decision_tree& tree, node_id root) {
    rules_.clear();
    const tree_state& start = tree.states[0];
    add_rules(tree, start);
    // The only question of the first state is about the root.
    if (const std::uint32_t state = answer(tree, start.first_question, links_[root].op_id))
      enter(tree, state, root);
    return {rules_.begin(), rules_.size()};
  }

private:
  static std::uint32_t answer(const decision_tree& tree, std::uint32_t question,
                              std::uint64_t key) {
    return tree.answers[answer_slot(tree.answers, tree.answer_slots, question, key)].state;
  }

  std::uint32_t answer_about(const decision_tree& tree, std::uint32_t question, stored_value v) {
    const value_test* test = tree.questions[question].test;
    if (test == nullptr)
      return answer(tree, question, links_[v].op_id);
    const std::optional<std::int64_t> key = test->ask(search_, v);
    return key ? answer(tree, question, std::uint64_t(*key)) : 0;
  }

  void add_rules(const decision_tree& tree, const tree_state& state) {
    for (std::uint32_t leaf = state.first_leaf; leaf != 0; leaf = tree.leaves[leaf].next) {
      const std::uint32_t rule = tree.leaves[leaf].rule;
      std::size_t place = rules_.size();
      while (place > 0 && rules_[place - 1] > rule)
        --place;
      if (place > 0 && rules_[place - 1] == rule)
        continue;
      rules_.push_back(rule);
      for (std::size_t i = rules_.size() - 1; i > place; --i)
        std::swap(rules_[i], rules_[i - 1]);
    }
  }

  void enter(const decision_tree& tree, std::uint32_t state, node_id root) {
    add_rules(tree, tree.states[state]);
    for (auto asked = tree.states[state].first_question; asked != 0;
         asked = tree.questions[asked].next) {
      operand_path path = tree.questions[asked].path;
      if (path.forks()) {
        enter_each(tree, asked, root);
        continue;
      }
      stored_value n{root, 0};
      for (; n && !path.empty(); path = path.rest())
        n = path.first() <= links_[n].operand_count ? links_.stored_operand(n, path.first() - 1)
                                                    : stored_value{};
      if (const std::uint32_t next = n ? answer_about(tree, asked, n) : 0)
        enter(tree, next, root);
    }
  }

  [[gnu::noinline]] void enter_each(const decision_tree& tree, std::uint32_t question,
                                    node_id root) {
    const std::size_t first = reached_.size();
    ask(tree, question, {root, 0}, tree.questions[question].path, first);
    while (reached_.size() > first)
      enter(tree, reached_.pop_back(), root);
  }

  /// Adds the answers to those in `reached_` from `first` on. Where operands commute, there may be
  /// several.
  void ask(const decision_tree& tree, std::uint32_t question, stored_value n, operand_path path,
           std::size_t first) {
    for (; n && !path.empty(); path = path.rest()) {
      const unsigned count = path.first() % path.either;
      if (count > links_[n].operand_count)
        return;
      if (path.first() > count)
        for (unsigned i = 0; i + 1 < count; ++i)
          ask(tree, question, links_.stored_operand(n, i), path.rest(), first);
      n = links_.stored_operand(n, count - 1);
    }
    const std::uint32_t state = n ? answer_about(tree, question, n) : 0;
    if (state != 0 && std::find(reached_.begin() + first, reached_.end(), state) == reached_.end())
      reached_.push_back(state);
  }

  search& search_;
  const topology& links_;
  record_array<std::uint32_t> reached_;
  record_array<std::uint32_t> rules_;
};

}
