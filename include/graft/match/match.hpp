// What a guard, an action or a query gets: the captures of one match.
#pragma once
#include <graft/ir/evaluate.hpp>
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

[[gnu::noinline]] inline values values_of_run(const topology& g, const captured& run) {
  values all(run.count);
  for (std::uint32_t i = 0; i < run.count; ++i)
    all[i] = g.stamped(g.operand(run.node, run.index + i));
  return all;
}

template <class Graph, class Bindings, bool Stamps = false> class match_view;

/// Valid until its nodes are replaced. `Graph` is const, except in a rule's action. A query
/// `Stamps` its values, since they go out among other graphs. A rule has just one before it, and
/// saves the time.
template <class Graph, class... Bound, bool Stamps>
class match_view<Graph, list<Bound...>, Stamps> {
  template <fixed_string Name> using entry_of = lookup<capture<Name>, list<Bound...>>;

public:
  match_view(Graph& g, const search& s, value root)
      : graph_(&g), options_(&s.options), root_(given_out(root)) {
    s.look_up({names, sizeof...(Bound)}, held_);
  }

  Graph& graph() const { return *graph_; }

  /// In a guard, the value that the guarded pattern matched.
  value root() const { return root_; }

  template <class Options> const Options& options() const {
    return options_->template get<Options>();
  }

  /// Whether they were set, and are not just the defaults.
  template <class Options> bool has_options() const {
    return options_->template find<Options>() != nullptr;
  }

  /// A `value`, the `values` of `many`, the attributes of an `op`, or the `operation` of `any_op`.
  /// The last two are pointers if they stand under `maybe` or `many`.
  template <fixed_string Name> decltype(auto) operator[](capture<Name>) const {
    using entry = typename entry_of<Name>::entry;
    using kind = typename entry::kind;
    const captured& held = held_[entry_of<Name>::position];
    if constexpr (std::is_same_v<kind, one_value>)
      return given_out(held.single());
    else if constexpr (std::is_same_v<kind, many_values>)
      return values_of_run(graph_->topology(), held);
    else if constexpr (entry::optional)
      return held.node == no_node ? nullptr : &operation_at<kind>(held.node);
    else
      return operation_at<kind>(held.node);
  }

  /// The value that a capture stands at, also if it names an operator.
  template <fixed_string Name> value value_of(capture<Name>) const {
    static_assert(!std::is_same_v<typename entry_of<Name>::entry::kind, many_values>,
                  "graft: this capture holds many values, not one");
    return given_out(held_[entry_of<Name>::position].single());
  }

  value value_of(value v) const { return v; }

  const typename Graph::type& type(auto captured_value) const {
    return graph_->type_of(value_of(captured_value));
  }

  /// What a constant holds.
  auto data(auto captured_value) const {
    return evaluate_constant(*graph_, value_of(captured_value));
  }

  /// Adds a node. An operand is a capture, a tree of operators, a `value` or `values`.
  template <class Op, class... Operands>
    requires(!pattern<Op>)
  value make(const Op& op, const Operands&... operands) const {
    static_assert(!std::is_const_v<Graph>, "graft: only a rule's action can make nodes");
    if constexpr ((std::is_same_v<decltype(operand(operands)), value> && ...))
      return add_in_order<sizeof...(Operands)>(op, {operand(operands)...},
                                               std::index_sequence_for<Operands...>{});
    else {
      values all;
      (append_values(all, operand(operands)), ...);
      return graph_->add(op, all);
    }
  }

  /// Builds a tree of operators and captures.
  template <pattern Tree> auto make(Tree) const { return build<Tree>(*this); }

private:
  static constexpr std::uint64_t names[]{Bound::capture::id..., 0};

  value given_out(value v) const { return Stamps ? graph_->topology().stamped(v) : v; }

  template <class Kind> const auto& operation_at(node_id n) const {
    if constexpr (std::is_same_v<Kind, some_operation>)
      return graph_->op(n);
    else
      return *static_cast<const Kind*>(graph_->op(n).attributes());
  }

  template <class Operand> auto operand(const Operand& given) const {
    if constexpr (pattern<Operand>)
      return build<Operand>(*this);
    else
      return given;
  }

  template <std::size_t N, std::size_t... I>
  value add_in_order(const auto& op, [[maybe_unused]] const std::array<value, N>& operands,
                     std::index_sequence<I...>) const {
    return graph_->add(op, operands[I]...);
  }

  Graph* graph_;
  const option_set* options_;
  value root_;
  captured held_[sizeof...(Bound) + 1];
};

} // namespace detail
}
