// What a guard, an action or a query gets: the captures of one match.
#pragma once
#include <graft/ir/number.hpp>
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

[[gnu::noinline]] inline values values_of_run(const topology& g, const captured& run) {
  values all(run.count);
  for (std::uint32_t i = 0; i < run.count; ++i)
    all[i] = g.stamped(g.operand(run.node, run.index + i));
  return all;
}

[[gnu::noinline]] inline values values_of_users(const search& s, const captured& run) {
  values all(run.count);
  for (std::uint32_t i = 0; i < run.count; ++i)
    all[i] = s.collected[run.index + i];
  return all;
}

template <class Graph, class Bindings, bool Stamps = false> class match_view;

template <class T>
concept operator_word = requires { T::is_operator_word; };

/// The match, called `m`, that a guard or an action gets and that a query gives. Take it by `auto`.
/// It is valid until its nodes are replaced. `Graph` is const, except in a rule's action. A query
/// `Stamps` its values, since they go out among other graphs. A rule has just one before it, and
/// saves the time.
template <class Graph, class... Bound, bool Stamps>
class match_view<Graph, list<Bound...>, Stamps> {
  template <fixed_string Name> using entry_of = lookup<capture<Name>, list<Bound...>>;

public:
  match_view(Graph& g, const search& s, stored_value root) : graph_(&g), root_(hand_out(root)) {
    if constexpr (Stamps)
      source_ = &s.options;
    else
      source_ = &s;
    s.look_up({names, sizeof...(Bound)}, held_);
  }

  /// The graph in which the pattern matched.
  Graph& graph() const { return *graph_; }

  /// The value that the whole pattern matched. In a guard, it is the one that the guarded pattern
  /// matched.
  value root() const { return root_; }

  /// The first result of each root of `together` or `every_user`.
  values roots() const {
    values all;
    for (const node_id n : state().roots)
      all.push_back({n, 0});
    return all.empty() ? values{root_} : all;
  }

  /// The module that holds the graph. Fails unless a pass runs the rule, or the context names one.
  const graph_module<typename Graph::domain>& module() const {
    if (state().enclosing == nullptr)
      fail("the rule reads its module, so run it as a pass, or set context::enclosing");
    return *static_cast<const graph_module<typename Graph::domain>*>(state().enclosing);
  }

  /// All the options of the run, for `ask`.
  const option_set& options() const {
    if constexpr (Stamps)
      return *source_;
    else
      return source_->options;
  }

  /// The run's options of that type, or their defaults.
  template <class Options> const Options& options() const {
    return options().template get<Options>();
  }

  /// Whether they were set, and are not just the defaults.
  template <class Options> bool has_options() const {
    return options().template find<Options>() != nullptr;
  }

  /// What the capture holds: a `value`, the `values` of `many`, the attributes of an `op`, or the
  /// `operation` of `any_op`. The last two are pointers if they stand under `maybe` or `many`.
  template <fixed_string Name> decltype(auto) operator[](capture<Name>) const {
    using entry = typename entry_of<Name>::entry;
    using kind = typename entry::kind;
    const captured& held = held_[entry_of<Name>::position];
    if constexpr (std::is_same_v<kind, one_value>)
      return hand_out(held.single());
    else if constexpr (std::is_same_v<kind, many_values>)
      return values_of_run(graph_->topology(), held);
    else if constexpr (std::is_same_v<kind, user_values>)
      return values_of_users(state(), held);
    else if constexpr (entry::optional)
      return held.node == no_node ? nullptr : &operation_at<kind>(held.node);
    else
      return operation_at<kind>(held.node);
  }

  /// The value that a capture stands at, also if it names an operator.
  template <fixed_string Name> value value_of(capture<Name>) const {
    static_assert(!list<many_values, user_values>::contains<typename entry_of<Name>::entry::kind>,
                  "graft: this capture holds many values, not one");
    return hand_out(held_[entry_of<Name>::position].single());
  }

  value value_of(value v) const { return v; }

  const typename Graph::type& type(auto captured_value) const {
    return graph_->type_of(value_of(captured_value));
  }

  /// What a constant holds. Fails if it is none, as `type` does for an absent value.
  auto data(auto captured_value) const {
    return evaluate_constant(*graph_, value_of(captured_value));
  }

  /// The same as an integer. Fails if it is none.
  std::int64_t number(auto captured_value) const {
    const std::optional<std::int64_t> found = number_of(*graph_, value_of(captured_value));
    if (!found)
      fail(graph_->where(value_of(captured_value)), " is not an integer");
    return *found;
  }

  /// Adds a node, or fails as `graph::add` does. Operands are captures, trees, a value or values.
  template <class Op, class... Operands>
    requires(!pattern<Op>)
  value make(const Op& op, const Operands&... operands) const {
    static_assert(!std::is_const_v<Graph>, "graft: only a rule's action can make nodes");
    static_assert(!operator_word<Op>,
                  "graft: m.make takes an operator, as in m.make(add_op{}, x, y), or a whole "
                  "tree, as in m.make(add(x, y))");
    if constexpr (operator_word<Op>)
      return none;
    else if constexpr ((std::is_same_v<decltype(operand(operands)), value> && ...))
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

  /// For the engine's own use.
  const search& state() const {
    static_assert(!Stamps, "graft: only a guard or an action can ask this, not a query's match");
    return *source_;
  }

private:
  static constexpr std::uint64_t names[]{Bound::capture::id..., 0};

  value hand_out(stored_value v) const {
    return Stamps ? graph_->topology().stamped(v) : with_stamp(v);
  }

  template <class Kind> const auto& operation_at(node_id n) const {
    if constexpr (std::is_same_v<Kind, some_operation>)
      return graph_->op(n);
    else
      return *static_cast<const Kind*>(graph_->op(n).attributes());
  }

  template <class Operand> auto operand(const Operand& argument) const {
    if constexpr (pattern<Operand>)
      return build<Operand>(*this);
    else {
      static_assert(!std::is_arithmetic_v<Operand>,
                    "graft: an operand is a value, not a number; a constant is written lit<0>");
      return argument;
    }
  }

  template <std::size_t N, std::size_t... I>
  value add_in_order(const auto& op, [[maybe_unused]] const std::array<value, N>& operands,
                     std::index_sequence<I...>) const {
    return graph_->add(op, operands[I]...);
  }

  Graph* graph_;
  /// A query's match outlives its search.
  const std::conditional_t<Stamps, option_set, search>* source_;
  value root_;
  captured held_[sizeof...(Bound) + 1];
};

} // namespace detail
}
