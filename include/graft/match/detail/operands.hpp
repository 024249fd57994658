// Matching the operands of a node against a row of patterns.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0::detail {

/// Deals out a node's operands, the first `commuting` of them in whichever order `search` chooses.
class operand_dealer {
public:
  operand_dealer(search& s, const part& at, node_id n, std::uint32_t commuting)
      : search_(s), node_(n), count_(s.links[n].operand_count), commuting_(commuting),
        singles_(at.singles), spreads_(at.spreads) {}

  /// `none` once they run out.
  stored_value take() {
    --singles_;
    if (next_ >= commuting_)
      return next_ < count_ ? search_.links.stored_operand(node_, next_++) : stored_value{};
    std::uint32_t position = 0;
    for (auto to_skip = search_.choose(commuting_ - next_++); is_dealt(position) || to_skip-- > 0;)
      ++position;
    dealt_ |= std::uint64_t{1} << position;
    return search_.links.stored_operand(node_, position);
  }

  /// The last run takes all that the single patterns after it leave.
  captured take_run() {
    const auto reserved = static_cast<std::uint32_t>(singles_);
    const std::uint32_t spare = count_ - next_ > reserved ? count_ - next_ - reserved : 0;
    const std::uint32_t length = --spreads_ > 0 ? search_.choose(spare + 1) : spare;
    return {node_, std::exchange(next_, next_ + length), length};
  }

  /// Optional operands that the pattern does not mention must be absent.
  bool finish(const part& at) {
    for (; next_ < count_; ++next_)
      if (search_.links.operand(node_, next_))
        return search_.reject(at, value{node_, 0}, "it has further operands");
    return true;
  }

private:
  bool is_dealt(std::uint32_t position) const { return (dealt_ >> position & 1) != 0; }

  search& search_;
  node_id node_;
  std::uint32_t count_;
  std::uint32_t commuting_;
  int singles_;
  int spreads_;
  std::uint32_t next_ = 0;
  std::uint64_t dealt_ = 0;
};

/// Operands commute only if each has a pattern of its own.
constexpr std::uint8_t commuting_operands(const part& at, const op_signature& signature) {
  return signature.commutative && at.leading_singles >= signature.operands
             ? static_cast<std::uint8_t>(signature.operands)
             : 0;
}

/// A repeated name asks for an equal operation, not for the same node.
inline bool bind_operation(search& s, const part& at, stored_value v) {
  if (const captured* earlier = s.find(at.capture.id))
    return (earlier->node != no_node && s.links[earlier->node].op == s.links[v].op) ||
           s.reject(at, v, "the capture already holds other attributes");
  s.bind(at.capture.id, {v.node, v.index, 1}, true);
  return true;
}

[[gnu::noinline]] inline bool match_dealt(search& s, const part& at, node_id n,
                                          std::uint8_t commuting) {
  operand_dealer dealer(s, at, n, commuting);
  for (const part* child = at.first_child(); child != at.next(); child = child->next())
    if (!(child->role == part_role::spread ? child->run_matcher(s, *child, dealer.take_run())
                                           : child->matches(s, dealer.take())))
      return false;
  return dealer.finish(at);
}

/// What `op` and `any_op` share, once the operator is known to suit.
inline bool match_node(search& s, const part& at, stored_value v, std::uint8_t commuting) {
  if (v.index != 0)
    return s.reject(at, v, "it is not the first result");
  if (s.links[v].kind == node_kind::read && !s.sees_one_memory(v))
    return s.reject(at, v, "a write lies between it and the rest of the match");
  s.advance();
  if (at.capture.id != 0 && !bind_operation(s, at, v))
    return false;
  const node_record& node = s.links[v];
  if (commuting != 0 || at.spreads != 0 || at.singles != node.operand_count || at.singles == 0)
    return match_dealt(s, at, v, commuting);
  const slot_record* slot = &s.links.slots[node.first_slot];
  const part* child = at.first_child();
  for (int left = at.singles; --left > 0; child = child->next())
    if (!child->matches(s, slot++->operand))
      return false;
  return child->matches(s, slot->operand);
}

/// The operands of a replacement, built from left to right.
template <class... Patterns> auto build_operands([[maybe_unused]] const auto& m) {
  if constexpr ((std::is_same_v<decltype(build<Patterns>(m)), value> && ...))
    return std::array<value, sizeof...(Patterns)>{build<Patterns>(m)...};
  else {
    values all;
    (append_values(all, build<Patterns>(m)), ...);
    return all;
  }
}

}
