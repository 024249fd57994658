// An e-graph in one domain: what its symbols and types mean, and the graph that it began as.
#pragma once
#include <graft/ir/graph.hpp>
#include <graft/saturation/detail/enode_table.hpp>

namespace graft::inline v0::detail {

template <class Domain> class typed_egraph {
public:
  using type = typename Domain::type;

  const graph<Domain> original;
  enode_table table;
  operation_pool<Domain> operations;
  pool<type> types;

  explicit typed_egraph(const graph<Domain>& g)
      : original(g), classes_(g.topology().results.size()) {
    for (const node_id n : original.schedule())
      if (!original.template is<output_op>(n))
        load(n);
    table.sort();
    for (class_id c = 1; c < table.class_limit(); ++c)
      founders_[c].node = table[table.begin_of(c)];
  }

  /// In the snapshot. It is absent for `none`, and for a value that nothing needs.
  class_id class_of(value of_original) const {
    return of_original ? classes_[original.topology()[of_original].first_result + of_original.index]
                       : absent_class;
  }

  /// The value of the original for which this class was made. It is `none` for a cell, and for a
  /// class that a rule made.
  value founder_of(class_id c) const { return c < founders_.size() ? founders_[c].origin : none; }

  /// The e-node in the snapshot that each class of the original was made for, operands first.
  std::vector<enode_id> original_nodes() {
    std::vector<enode_id> all(founders_.size(), no_enode);
    for (class_id c = 1; c < all.size(); ++c) {
      const enode& was = founders_[c].node;
      all[c] = table.position_of({was.symbol, table.find(was.first), table.find(was.second), 0, 0});
    }
    return all;
  }

  /// What any graph that is extracted must hold: the last effect, if there is one, and the outputs.
  std::vector<class_id> roots() {
    std::vector<class_id> all;
    if (last_effect_ != absent_class)
      all.push_back(table.find(last_effect_));
    for (const value v : original.outputs())
      all.push_back(class_of(v));
    return all;
  }

  void take_snapshot() {
    table.sort();
    for (class_id& c : classes_)
      c = table.find(c);
  }

  std::uint32_t intern(const operation<Domain>& op) {
    return operations.intern(op.info(), op.attributes(), &op);
  }

  /// For a pure operation with one result.
  symbol_id symbol_for(std::uint32_t op, std::size_t operand_count) {
    return table.symbols.intern(describe(op, operand_count));
  }

  /// Adds pure node `n` of any graph, on operands in these classes, and gives the class of each of
  /// its results. `into` is for a node that has one.
  void add_like(const graph<Domain>& g, node_id n, std::span<const class_id> operands,
                class_id* results, class_id into = absent_class) {
    symbol label = describe(intern(g.op(n)), operands.size());
    if (g.result_count(n) == 1) {
      *results = table.add(table.symbols.intern(label), operands, type_of(g, {n, 0}), into);
      return;
    }
    label.kind = symbol_kind::tuple;
    const symbol_family family = std::exchange(label.family, hidden_family);
    add_results(g, n, table.symbols.intern(label), family, operands, results);
  }

private:
  struct founder {
    value origin;
    enode node;
  };

  std::uint32_t type_of(const graph<Domain>& g, value v) {
    return intern_type(types, g.type_of(v));
  }

  symbol describe(std::uint32_t number, std::size_t operand_count) {
    const operation<Domain>& op = operations[number];
    const op_signature& signature = op.signature();
    return {symbol_kind::operation,
            op.has(constant_like::id) ? constant_family : table.symbols.family_of(op.id()), number,
            static_cast<std::uint32_t>(operand_count),
            static_cast<std::uint32_t>(signature.commutative ? signature.operands : 0)};
  }

  /// Returns the class of the tuple or the effect itself.
  class_id add_results(const graph<Domain>& g, node_id n, symbol_id label, symbol_family family,
                       std::span<const class_id> operands, class_id* results) {
    const class_id whole = table.add(label, operands, no_type);
    for (std::uint32_t i = 0; i < g.result_count(n); ++i)
      results[i] = table.add(table.symbols.result_of(label, family, i), whole, absent_class,
                             type_of(g, {n, i}));
    return whole;
  }

  /// An effect is a node like any other, but for a symbol of its own and the link to the effect
  /// before it. So whatever is extracted without a cycle keeps their order.
  void load(node_id n) {
    const node_record& node = original.topology()[n];
    std::vector<class_id> operands;
    if (node.is_ordered())
      operands.push_back(last_effect_);
    for (const value v : original.operands(n))
      operands.push_back(class_of(v));
    class_id* results = classes_.data() + node.first_result;
    const auto own_symbol = [&](symbol_kind kind) {
      return table.symbols.intern({kind, hidden_family, static_cast<std::uint32_t>(n),
                                   static_cast<std::uint32_t>(operands.size())});
    };
    if (node.kind == node_kind::pure)
      add_like(original, n, operands, results);
    else if (node.kind == node_kind::input)
      *results = table.add(own_symbol(symbol_kind::input), operands, type_of(original, {n, 0}));
    else
      last_effect_ = add_results(original, n, own_symbol(symbol_kind::effect), hidden_family,
                                 operands, results);
    note_founders(n, results);
  }

  /// The classes that a node adds end with that of its tuple or effect, and those of its results.
  void note_founders(node_id n, const class_id* results) {
    const std::size_t first_new = std::max<std::size_t>(founders_.size(), 1);
    founders_.resize(table.class_limit());
    if (founders_.size() == first_new)
      return;
    const auto count = static_cast<std::uint32_t>(original.result_count(n));
    if (count != 1 || original.topology()[n].is_ordered())
      founders_[founders_.size() - count - 1].origin = {n, 0};
    for (std::uint32_t i = 0; i < count; ++i)
      founders_[results[i]].origin = {n, i};
  }

  /// By result of the original.
  std::vector<class_id> classes_;
  /// By class.
  std::vector<founder> founders_;
  class_id last_effect_ = absent_class;
};

}
