// Builds one shape of a pattern, as the choices say.
#pragma once
#include <graft/proofs/detail/operation_chooser.hpp>
#include <graft/proofs/detail/other_writes.hpp>
#include <graft/proofs/detail/shape_draft.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> class shape_builder {
public:
  using entry = sketched_value<Domain>;

  shape_builder(shape_source<Domain>& source, choices& choose)
      : source_(source), varies_(source.varies), choose_(choose),
        sketch_(source.rule, choose, source.record), operations_(source, sketch_, choose),
        draft_(source, choose), built_(sketch_.size()) {}

  const attribute_maker<Domain>& attributes() const { return operations_.attributes; }

  /// Fails if what it chose does not fit together. Gives nothing if that is not worth trying.
  std::optional<shape<Domain>> build() {
    if (!sketch_.is_possible)
      fail("the pattern contradicts itself");
    std::vector<std::size_t> pending;
    for (const std::size_t root : sketch_.roots)
      list_in_order(root, pending, 0);
    while (!pending.empty()) {
      const auto next = pending.begin() + choose_next(pending);
      built_[*next] = add(*next);
      pending.erase(next);
    }
    std::vector<node_id> roots;
    for (const std::size_t root : sketch_.roots)
      roots.push_back(value_of(root).node);
    add_uses(roots);
    if (attributes().may_overflow() || (!varies_.is_plain() && !draft_.is_varied))
      return {};
    return shape<Domain>{std::make_shared<const graph<Domain>>(std::move(draft_.nodes)), roots,
                         draft_.slots, is_reordered_};
  }

private:
  void list_in_order(std::size_t i, std::vector<std::size_t>& order, std::size_t depth) const {
    if (depth > sketch_.size())
      fail("the pattern holds itself");
    if (i = sketch_.find(i); std::find(order.begin(), order.end(), i) != order.end())
      return;
    for (const auto* needed : {&sketch_[i].follows, &sketch_[i].operands})
      for (const std::size_t each : *needed)
        list_in_order(each, order, depth + 1);
    order.push_back(i);
  }

  value value_of(std::size_t i) const { return *built_[sketch_.find(i)]; }

  /// Pure nodes come as they are listed. Effects come in every order, if one of them may write.
  std::size_t choose_next(const std::vector<std::size_t>& pending) {
    const auto is_built = [&](std::size_t i) { return built_[sketch_.find(i)].has_value(); };
    std::vector<std::size_t> effects;
    bool any_writes = false;
    for (std::size_t i = 0; i < pending.size(); ++i) {
      const entry& at = sketch_[pending[i]];
      if (!std::ranges::all_of(at.operands, is_built) || !std::ranges::all_of(at.follows, is_built))
        continue;
      const std::vector<op_signature> signatures = operations_.signatures_of(at);
      if (std::ranges::all_of(signatures, &op_signature::pure))
        return i;
      any_writes = any_writes || std::ranges::any_of(signatures, may_write);
      effects.push_back(i);
    }
    return any_writes ? choose_.one_of(effects) : effects[0];
  }

  value add(std::size_t i) {
    const entry& at = sketch_[i];
    const bool is_root = std::ranges::any_of(
        sketch_.roots, [&](std::size_t root) { return sketch_.find(root) == i; });
    if (at.kind == entry::absent)
      return none;
    if (at.kind == entry::result && sketch_[at.operands[0]].kind != entry::operation)
      source_.lacks("the prover needs an operator or any_op inside result<N>");
    if (at.kind == entry::unconstrained &&
        (!at.follows.empty() || (is_root && !source_.rule.sees_the_graph())))
      source_.lacks("the prover needs an operator or any_op at a root, and first in after");
    const value made = at.kind == entry::operation  ? add_operation(at, is_root)
                       : at.kind == entry::constant ? draft_.add_constant(at, is_root)
                       : at.kind == entry::result
                           ? value{value_of(at.operands[0]).node, std::uint32_t(*at.number)}
                           : draft_.add_capture(at);
    if (at.type &&
        !attribute_traits<typename Domain::type>::equal(draft_.nodes.type_of(made), *at.type))
      fail("nothing of the types given is typed<", attribute_text(*at.type), ">");
    return made;
  }

  value add_operation(const entry& at, bool is_root) {
    const operation<Domain> op = operations_.choose(at);
    const op_signature& signature = op.signature();
    values operands;
    for (const std::size_t operand : at.operands)
      operands.push_back(value_of(operand));
    const bool is_reordered = varies_.reorders && signature.commutative &&
                              operands.size() >= signature.operands && reorder(signature, operands);
    if (operands.size() >= signature.operands)
      operands.resize(std::max(operands.size(), signature.operands + signature.optional));
    for (const node_id n : inner_)
      if (draft_.takes(varies_.shares && draft_.nodes.op(n) == op &&
                       draft_.nodes.operands(n) == operands))
        return {n, 0};
    if (!signature.pure && std::exchange(has_effect_, true) && choose_.either())
      draft_.add(other_writes_op<Domain>{});
    const value made = draft_.add(op, operands);
    is_reordered_ = is_reordered_ || is_reordered;
    if (!is_root)
      inner_.push_back(made.node);
    return made;
  }

  bool reorder(const op_signature& signature, values& operands) {
    const values listed = operands;
    for (std::size_t i = 0; i + 1 < signature.operands; ++i)
      std::swap(operands[i], operands[i + choose_.among(signature.operands - i)]);
    draft_.is_varied = draft_.is_varied || operands != listed;
    return operands != listed;
  }

  /// A rule may give no value for a result that is unused, so each subset of them is tried.
  void add_uses(const std::vector<node_id>& roots) {
    graph<Domain>& g = draft_.nodes;
    values outputs;
    for (const node_id root : roots) {
      const std::size_t before = outputs.size();
      for (const value v : g.results(root))
        if ((g.result_count(root) == 1 && g.is_pure(root)) || !choose_.either())
          outputs.push_back(v);
      if (outputs.size() == before && !may_write(g.op(root).signature()))
        fail("the root has no use");
    }
    for (std::size_t i = 0; draft_.takes(i < varies_.users && !outputs.empty()); ++i) {
      value& used = outputs[choose_.among(outputs.size())];
      used = draft_.add_neighbour(used);
    }
    for (const node_id n : inner_)
      for (const value v : g.results(n))
        if (draft_.takes(varies_.adds_uses))
          outputs.push_back(v);
    for (const value v : outputs)
      g.output("", v);
  }

  shape_source<Domain>& source_;
  const variation& varies_;
  choices& choose_;
  const sketch<Domain> sketch_;
  operation_chooser<Domain> operations_;
  shape_draft<Domain> draft_;
  std::vector<std::optional<value>> built_;
  /// The matched operations that are no roots.
  std::vector<node_id> inner_;
  bool is_reordered_ = false;
  bool has_effect_ = false;
};

}
