// Replacing one node, all or nothing.
#pragma once
#include <graft/ir/detail/splice.hpp>
#include <graft/ir/graph.hpp>

namespace graft::inline v0 {

namespace detail {
template <class Domain> class driver;
} // namespace detail

/// While an edit is open, nodes added to its graph are drafts with the root's origin. `commit` puts
/// them in the root's place; otherwise they vanish with the edit. Drafts with effects take the
/// root's place in the order of effects.
template <class Domain> class edit {
public:
  edit(graph<Domain>& g, node_id root) : graph_(g), root_(root) {
    g.refuse_in_edit("edited a second time");
    if (index_of(root) >= g.size())
      fail("the node to replace is absent, or not of this graph");
    const detail::node_record& node = links()[root];
    if (node.retired || node.is_input_or_output())
      fail(g.where(root), " cannot be replaced");
    g.edited_ = root;
    origin_ = std::exchange(g.origin_, node.origin);
    last_effect_ = links().last_effect;
    if (node.kind == detail::node_kind::effect)
      links().last_effect = links().operand(root, node.operand_count);
  }

  edit(const edit&) = delete;
  edit& operator=(const edit&) = delete;

  ~edit() {
    links().discard_drafts();
    links().last_effect = last_effect_;
    graph_.origin_ = origin_;
    graph_.edited_ = no_node;
  }

  /// Replaces each result of the root by a value of the same type, or by `none` if it is unused.
  /// Returns false, and changes nothing, if `with` only says again what the root says.
  bool commit(std::span<const value> with) {
    detail::splicer splice;
    if (!changes(with, splice))
      return false;
    commit(with, splice);
    return true;
  }

  // The two steps of `commit`, for a driver.

  bool changes(std::span<const value> with, detail::splicer& splice) const {
    if (with.size() != graph_.result_count(root_))
      fail("the replacement has ", with.size(), " results, not ", graph_.result_count(root_));
    for (std::uint32_t i = 0; i < with.size(); ++i)
      check(value{root_, i}, with[i]);
    return !splice.restates(links(), root_, with);
  }

  void commit(std::span<const value> with, detail::splicer& splice) {
    const node_id effect = links().last_effect;
    splice.replace(links(), root_, with, {effect, detail::token});
    if (last_effect_ == root_)
      last_effect_ = effect;
  }

private:
  friend class detail::driver<Domain>;

  /// Gives drafts the origin of `model` if they have its operator and the root has another: a
  /// convolution that takes in its ReLU is still that convolution.
  void inherit_origin(node_id model) {
    const detail::node_record& from = links()[model];
    const detail::node_record& root = links()[root_];
    if (from.origin == root.origin || from.origin == 0 || from.op_id == root.op_id)
      return;
    for (std::size_t n = links().first_draft(); n < graph_.size(); ++n)
      if (auto& draft = links().nodes[n]; draft.op_id == from.op_id && draft.origin == root.origin)
        draft.origin = from.origin;
  }

  /// Retires a pure node that has no use.
  static void erase(graph<Domain>& g, node_id unused, detail::splicer& splice) {
    splice.erase(g.topology_, unused);
  }

  static void prune_uses(graph<Domain>& g, node_id n) { g.topology_.prune_uses(n); }

  detail::topology& links() const { return graph_.topology_; }

  void check(value old, value with) const {
    if (!with && graph_.use_count(old) == 0)
      return;
    if (!links().holds(with))
      fail("result ", old.index, " is in use, but the replacement has no value for it");
    if (links().result(with).type != links().result(old).type)
      fail("the replacement has type ", attribute_text(graph_.type_of(with)), ", not ",
           attribute_text(graph_.type_of(old)));
  }

  graph<Domain>& graph_;
  node_id root_;
  node_id last_effect_ = no_node;
  std::uint32_t origin_ = 0;
};

/// Moves the uses of `root` to values that exist, and that do not depend on it.
template <class Domain> bool replace(graph<Domain>& g, node_id root, std::span<const value> with) {
  return edit<Domain>(g, root).commit(with);
}

template <class Domain> bool replace(graph<Domain>& g, node_id root, value with) {
  return replace(g, root, std::span<const value>(&with, 1));
}

}
