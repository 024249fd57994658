// What the nodes of an e-graph are labelled with.
#pragma once
#include <graft/ir/detail/pools.hpp>
#include <graft/ir/detail/record_array.hpp>

namespace graft::inline v0::detail {

/// An e-node has two operands and one result. Any other shape is spelled with several.
enum class symbol_kind : std::uint8_t {
  operation, ///< A pure operation that has one result.
  tuple,     ///< A pure operation that has several.
  effect,    ///< One read or write of the graph. Its first operand is the effect before it.
  input,     ///< One input of the graph.
  result,    ///< One of the results of a tuple or an effect, which is its operand.
  cell,      ///< An operand and those after it, for a node that has more than two.
};

/// Symbols are grouped by the operator that a pattern would name, whatever its attributes.
using symbol_family = std::uint32_t;
inline constexpr symbol_family constant_family = 0;
/// Of the symbols that no pattern can match.
inline constexpr symbol_family hidden_family = 1;

struct symbol {
  symbol_kind kind;
  symbol_family family = hidden_family;
  /// The number of the operation. For an input or an effect, that of its node in the graph.
  std::uint32_t op = 0;
  /// For a result, these two are its tuple's.
  std::uint32_t operand_count = 0;
  /// How many leading operands may come in any order.
  std::uint32_t commuting = 0;
  std::uint32_t result = 0;

  /// Whether it stands for a node of a graph, and not for a mere part of one.
  bool is_node() const { return kind < symbol_kind::result; }

  /// Whether the two operands of its e-node are one pair in either order.
  bool is_symmetric() const { return commuting == 2 && operand_count == 2 && is_node(); }

  friend bool operator==(const symbol&, const symbol&) = default;
};

using symbol_id = std::uint32_t;

class symbol_table {
public:
  static constexpr symbol_id cell = 0;

  symbol_table() { intern({symbol_kind::cell}); }

  std::size_t size() const { return symbols_.size(); }
  const symbol& operator[](symbol_id id) const { return symbols_[id]; }

  symbol_id intern(const symbol& wanted) {
    const std::uint64_t hash =
        hash_combine(std::uint64_t{wanted.op} << 32 | wanted.operand_count,
                     std::uint64_t{wanted.result} << 8 | static_cast<unsigned>(wanted.kind));
    const symbol_id found = ids_.find(hash, [&](symbol_id id) { return symbols_[id] == wanted; });
    if (found != intern_table::missing)
      return found;
    symbols_.push_back(wanted);
    return ids_.add(hash);
  }

  /// The symbol of result `index` of a tuple or an effect. Only a tuple's can be matched.
  symbol_id result_of(symbol_id whole, symbol_family family, std::uint32_t index) {
    symbol part = symbols_[whole];
    part.kind = symbol_kind::result;
    part.family = family;
    part.result = index;
    has_tuples_.extend_to(family + 1);
    has_tuples_[family] = true;
    return intern(part);
  }

  bool has_tuples(symbol_family family) const {
    return family < has_tuples_.size() && has_tuples_[family];
  }

  /// For an operator that is not `constant_like`.
  symbol_family family_of(std::uint64_t op_id) {
    const std::uint32_t found = families_.find(op_id, [](std::uint32_t) { return true; });
    return hidden_family + 1 + (found != intern_table::missing ? found : families_.add(op_id));
  }

private:
  record_array<symbol> symbols_;
  intern_table ids_;
  intern_table families_;
  record_array<bool> has_tuples_;
};

}
