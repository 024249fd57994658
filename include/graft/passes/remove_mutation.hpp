// Turns writes to storage, direct or through views, into new values.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// Follows what each variable holds. A load replays its views on that, and a store undoes them.
class mutation_remover {
public:
  void operator()(conversion<domain>& c, node_id n) {
    const tensor_graph& g = c.from;
    if (g.is<variable_op>(n)) {
      contents_[n] = data_operand(c, n, 0);
      references_[n] = {n, {}};
    } else if (g.is<load_op>(n)) {
      const reference& from = referenced_by(g, n);
      c.map(n, replay(g, from, {c.to, contents_[from.variable]}).back().id());
    } else if (g.is<store_op>(n)) {
      const reference& to = referenced_by(g, n);
      value& whole = contents_[to.variable];
      whole = write_through(g, to, {c.to, whole}, {c.to, data_operand(c, n, 1)});
    } else if (g.op(n).has<view_like>() && references_.contains(g.operand(n, 0))) {
      reference longer = referenced_by(g, n);
      longer.views.push_back(n);
      references_[n] = std::move(longer);
    } else {
      for (std::size_t i = 0; i < g.operand_count(n); ++i)
        data_operand(c, n, i);
      c.copy(n);
    }
  }

private:
  struct reference {
    node_id variable;
    /// From the variable outwards.
    std::vector<node_id> views;
  };

  const reference& referenced_by(const tensor_graph& g, node_id user) const {
    const auto found = references_.find(g.operand(user, 0));
    if (found == references_.end())
      fail(g.where(user), " needs a variable, or a view of one");
    return found->second;
  }

  /// What an operand has become that may be no reference.
  value data_operand(const conversion<domain>& c, node_id user, std::size_t i) const {
    const value v = c.from.operand(user, i);
    if (references_.contains(v))
      fail(c.from.where(user), " reads a variable without a load");
    return c[v];
  }

  /// `whole`, and then what each view makes of it.
  static std::vector<expr> replay(const tensor_graph& g, const reference& to, const expr& whole) {
    std::vector<expr> stages{whole};
    for (const node_id view : to.views)
      stages.push_back(stages.back().apply(g.op(view)));
    return stages;
  }

  static expr write_through(const tensor_graph& g, const reference& to, const expr& whole,
                            const expr& part) {
    const std::vector<expr> stages = replay(g, to, whole);
    expr updated = part;
    for (std::size_t i = to.views.size(); i-- > 0;) {
      const expr& viewed = stages[i];
      if (const auto* cut = g.get_if<slice_op>(to.views[i]))
        updated = viewed.apply(update_slice_op{cut->axis, cut->start, cut->step}, updated);
      else if (const auto* order = g.get_if<permute_op>(to.views[i]))
        updated = updated.permute(inverse_permutation(order->axes));
      else if (g.is<reshape_op>(to.views[i]) || updated.type().count() == viewed.type().count())
        updated = updated.reshape(viewed.shape());
      else
        return write_by_scatter(g, to, whole, part);
    }
    return updated;
  }

  /// An expand has no inverse, so the views are applied to the elements' positions instead.
  static expr write_by_scatter(const tensor_graph& g, const reference& to, const expr& whole,
                               const expr& part) {
    const size_expr count = whole.type().count();
    const expr all = make_iota(whole.graph(), count).reshape(whole.shape());
    const expr positions = replay(g, to, all).back().reshape({part.type().count()});
    const expr source = part.reshape(positions.shape());
    return whole.reshape({count})
        .apply(scatter_op{0, {}}, positions, source)
        .reshape(whole.shape());
  }

  std::map<node_id, reference> references_;
  std::map<node_id, value> contents_;
};

} // namespace detail

struct remove_mutation : pass<"remove-mutation"> {
  static constexpr std::string_view summary = "Turns in-place writes into new values";
  using gives = list<functional>;

  static bool run(tensor_graph& g) {
    auto accesses = matches(g, one_of(variable(any), load(any), store(any, any)));
    if (accesses.begin() == accesses.end())
      return false;
    g = convert(g, detail::mutation_remover{});
    return true;
  }
};

}
