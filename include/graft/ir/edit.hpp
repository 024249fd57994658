// Replacing one node, all or nothing.
#pragma once
#include <graft/ir/detail/splice.hpp>
#include <graft/ir/graph.hpp>

namespace graft::inline v0 {

namespace detail {
template <class Domain> class driver;
} // namespace detail

/// While an edit is open, nodes added to its graph are drafts with the root's origin. `commit` puts
/// them in the root's place, where their handles last; otherwise they vanish with the edit, and
/// their handles are refused. Drafts with effects take the root's place in the order of effects.
template <class Domain> class edit {
public:
  edit(graph<Domain>& g, detail::node_handle root) : graph_(g), root_(root.node) {
    g.refuse_in_edit("edited a second time");
    if (!links().knows(root) || links()[root_].retired)
      links().refuse("the node to replace ", {root_, 0, root.stamp});
    const detail::node_record& node = links()[root_];
    if (node.is_input_or_output())
      fail(g.where(root), " cannot be replaced");
    links().edited = root_;
    origin_ = std::exchange(g.origin_, node.origin);
    links().last_settled_effect = links().last_effect;
    if (node.kind == detail::node_kind::effect)
      links().last_effect = links().operand(root_, node.operand_count);
  }

  edit(const edit&) = delete;
  edit& operator=(const edit&) = delete;
  ~edit() { close(); }

  /// Replaces each result of the root by a value of the same type, or by `none` if it is unused,
  /// and closes the edit. Returns false, and changes nothing, if `with` only says again what the
  /// root says. The values may use the root, but none of its users.
  bool commit(std::span<const value> with) {
    if (!is_open())
      fail("the edit has been committed already, or its graph has been assigned to");
    detail::splicer splice;
    splice.reuses_roots = false;
    if (!changes(with, splice))
      return false;
    commit(with, splice);
    close();
    return true;
  }

  // The two steps of `commit`, for a driver.

  bool changes(std::span<const value> with, detail::splicer& splice) const {
    if (with.size() != links()[root_].result_count)
      fail("the replacement has ", with.size(), " results, not ", graph_.result_count(root_));
    for (std::uint32_t i = 0; i < with.size(); ++i)
      check(value{root_, i}, with[i]);
    return !splice.restates(links(), root_, with);
  }

  void commit(std::span<const value> with, detail::splicer& splice) {
    const node_id effect = links().last_effect;
    splice.replace(links(), root_, with, {effect, detail::token});
    if (links().last_settled_effect == root_)
      links().last_settled_effect = effect;
  }

private:
  friend class detail::driver<Domain>;

  bool is_open() const { return !closed_ && links().edited == root_; }

  [[gnu::always_inline]] void close() {
    if (!is_open())
      return;
    closed_ = true;
    links().discard_drafts();
    links().begin_era();
    links().last_effect = links().last_settled_effect;
    links().edited = no_node;
    graph_.origin_ = origin_;
  }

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

  void check(value old, const value& with) const {
    const detail::result_record& result = links().result(old);
    if (links().holds(with) ? links().result(with).type != result.type : with || result.uses != 0)
      refuse(old, with);
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(value old, const value& with) const {
    if (!with)
      fail("result ", old.index, " is in use, but the replacement has no value for it");
    if (!links().holds(with))
      links().refuse("the replacement ", with);
    fail("the replacement has type ", attribute_text(graph_.type_of(with)), ", not ",
         attribute_text(graph_.type_of(old)));
  }

  graph<Domain>& graph_;
  node_id root_;
  std::uint32_t origin_ = 0;
  bool closed_ = false;
};

/// Moves the uses of `root` to values that exist. Fails if they depend on it.
template <class Domain>
bool replace(graph<Domain>& g, detail::node_handle root, std::span<const value> with) {
  return edit<Domain>(g, root).commit(with);
}

template <class Domain> bool replace(graph<Domain>& g, detail::node_handle root, value with) {
  return replace(g, root, std::span<const value>(&with, 1));
}

}
