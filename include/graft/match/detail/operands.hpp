// Matching the operands of a node against a row of patterns.
#pragma once
#include <graft/ir/operator.hpp>
#include <graft/match/pattern.hpp>

namespace graft::inline v0::detail {

/// Whether the pattern stands for any number of operands.
template <class Pattern>
concept spreading = requires { Pattern::spreads; };

/// Deals out a node's operands, the first `commuting` of them in whichever order `search` chooses.
class operand_dealer {
public:
  operand_dealer(search& s, node_id n, std::size_t commuting, int singles, int spreads)
      : search_(s), node_(n), count_(s.links[n].operand_count),
        commuting_(static_cast<std::uint32_t>(commuting)), singles_(singles), spreads_(spreads) {}

  /// `none` once they run out.
  value take() {
    --singles_;
    if (next_ >= commuting_)
      return next_ < count_ ? search_.links.operand(node_, next_++) : none;
    std::uint32_t position = 0;
    for (auto to_skip = search_.choose(commuting_ - next_++); is_dealt(position) || to_skip-- > 0;)
      ++position;
    dealt_ |= std::uint64_t{1} << position;
    return search_.links.operand(node_, position);
  }

  /// The last run takes all that the single patterns after it leave.
  captured take_run() {
    const auto reserved = static_cast<std::uint32_t>(singles_);
    const std::uint32_t spare = count_ - next_ > reserved ? count_ - next_ - reserved : 0;
    const std::uint32_t length = --spreads_ > 0 ? search_.choose(spare + 1) : spare;
    return {node_, std::exchange(next_, next_ + length), length};
  }

  /// Optional operands that the pattern does not mention must be absent.
  bool finish(int part) {
    for (; next_ < count_; ++next_)
      if (search_.links.operand(node_, next_))
        return search_.reject(part, value{node_, 0}, "it has further operands");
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

template <class... Patterns> struct operand_row {
  static constexpr int spreads = (0 + ... + (spreading<Patterns> ? 1 : 0));
  static constexpr int singles = int{sizeof...(Patterns)} - spreads;

  /// Operands commute only if each has a pattern of its own.
  static constexpr std::size_t commuting(const op_signature& signature) {
    constexpr bool single[]{!spreading<Patterns>..., false};
    std::size_t leading = 0;
    while (single[leading])
      ++leading;
    return signature.commutative && leading >= signature.operands ? signature.operands : 0;
  }

  /// `part` is that of the operator.
  static bool match([[maybe_unused]] const auto& g, search& s, node_id n, std::size_t commuting,
                    int part) {
    operand_dealer dealer(s, n, commuting, singles, spreads);
    [[maybe_unused]] int next = part + 1;
    return (match_one<Patterns>(g, s, dealer, std::exchange(next, next + Patterns::parts)) &&
            ...) &&
           dealer.finish(part);
  }

  /// The operands of a replacement, built from left to right.
  static auto build([[maybe_unused]] const auto& m) {
    if constexpr ((std::is_same_v<decltype(detail::build<Patterns>(m)), value> && ...))
      return std::array<value, sizeof...(Patterns)>{detail::build<Patterns>(m)...};
    else {
      values all;
      (append_values(all, detail::build<Patterns>(m)), ...);
      return all;
    }
  }

private:
  template <class Pattern>
  static bool match_one(const auto& g, search& s, operand_dealer& dealer, int part) {
    if constexpr (spreading<Pattern>)
      return Pattern::match_run(g, s, dealer.take_run(), part);
    else
      return Pattern::match(g, s, dealer.take(), part);
  }
};

/// A repeated name asks for an equal operation, not for the same node.
inline bool bind_operation(search& s, std::uint64_t name, value v, int part) {
  if (const captured* earlier = s.find(name))
    return (earlier->node != no_node && s.links[earlier->node].op == s.links[v].op) ||
           s.reject(part, v, "the capture already holds other attributes");
  s.bind(name, {v.node, v.index, 1}, true);
  return true;
}

/// What `op` and `any_op` share, once the operator is known to suit.
template <class Capture> bool enter_node(search& s, value v, int part) {
  if (v.index != 0)
    return s.reject(part, v, "it is not the first result");
  if constexpr (std::is_void_v<Capture>)
    return s.advance();
  else
    return s.advance() && bind_operation(s, Capture::id, v, part);
}

template <class Capture> constexpr std::string_view capture_name() {
  if constexpr (std::is_void_v<Capture>)
    return {};
  else
    return Capture::name;
}

}
