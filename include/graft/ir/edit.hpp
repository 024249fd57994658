// Replacing one node, all or nothing.
#pragma once
#include <graft/ir/detail/splice.hpp>
#include <graft/ir/graph.hpp>

namespace graft::inline v0 {

namespace detail {
template <class Domain> class rule_applier;
} // namespace detail

/// Replaces one node, which is called its root. While an edit is open, nodes added to its graph are
/// drafts with the root's origin. `commit` puts them in the root's place, where their handles last;
/// otherwise they vanish with the edit, and their handles are refused. Drafts with effects take the
/// root's place in the order of effects. Opening fails for an input, an output or a retired root,
/// and while another edit is open.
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
    history_ = std::exchange(g.history_, node.provenance);
    links().last_settled_effect = links().last_effect;
    g.takes_reads_ = node.is_ordered();
    if (node.is_ordered())
      links().last_effect = links().previous_effect(root_);
  }

  edit(const edit&) = delete;
  edit& operator=(const edit&) = delete;
  ~edit() { close(); }

  /// Replaces each result of the root by a value of the same type, or by `none` if it is unused,
  /// and closes the edit. The values may use a pure root, but none of its users. It fails for any
  /// others, or if the edit is closed, and returns false if they only restate the root. In both
  /// cases nothing changes.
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
      refuse_count(with.size(), links()[root_].result_count);
    for (std::uint32_t i = 0; i < with.size(); ++i)
      check({root_, i}, with[i]);
    return !splice.restates(links(), root_, with);
  }

  /// For the driver's own use.
  void commit(std::span<const value> with, detail::splicer& splice) {
    const node_id effect = links().last_effect;
    splice.replace(links(), root_, with, {effect, detail::token});
    if (links().last_settled_effect == root_)
      links().last_settled_effect = effect;
  }

private:
  friend class detail::rule_applier<Domain>;

  bool is_open() const { return !closed_ && links().edited == root_; }

  [[gnu::always_inline]] void close() {
    if (!is_open())
      return;
    closed_ = true;
    links().discard_drafts();
    links().begin_epoch();
    links().last_effect = links().last_settled_effect;
    links().edited = no_node;
    graph_.history_ = history_;
  }

  /// Gives drafts the origin of `model` if they have its operator and the root has another: a
  /// convolution that takes in its ReLU is still that convolution.
  void inherit_origin(node_id model) {
    const detail::node_record& from = links()[model];
    const detail::node_record& root = links()[root_];
    if (from.provenance == root.provenance || from.op_id == root.op_id ||
        !graph_.provenance_of(model).names_a_place())
      return;
    for (std::size_t n = links().first_draft(); n < graph_.size(); ++n)
      if (auto& draft = links().nodes[n];
          draft.op_id == from.op_id && draft.provenance == root.provenance)
        draft.provenance = from.provenance;
  }

  /// Lets the drafts for a pure root hold reads, which then follow `read` and see what it sees.
  void take_reads_after(node_id read) {
    graph_.takes_reads_ = true;
    links().last_effect = read;
  }

  bool closes_cycle(detail::splicer::joint_edit& joint, detail::splicer& splice) {
    return splice.closes_cycle(links(), joint);
  }

  void commit(const detail::splicer::joint_edit& joint, detail::splicer& splice) {
    splice.replace(links(), joint);
  }

  /// Notes that a rule which applies once at a place has done so at `n`.
  static void mark(graph<Domain>& g, node_id n, std::string_view rule) {
    detail::provenance history = g.provenance_of(n);
    history.mark(rule);
    g.topology_[n].provenance = detail::intern_provenance(g.histories_, history);
    g.topology_.has_marks = true;
  }

  /// `splicer::forward`, if the type stays.
  static bool try_forward(graph<Domain>& g, node_id root, detail::stored_value to,
                          detail::splicer& splice) {
    detail::topology& all = g.topology_;
    if (all.result(to).type != all.result({root, 0}).type)
      return false;
    splice.forward(all, root, to);
    all.begin_epoch();
    return true;
  }

  /// `splicer::set_operands`, if that is a change and the type is known to stay.
  static bool try_operands(graph<Domain>& g, node_id root,
                           std::span<const detail::stored_value> operands,
                           detail::splicer& splice) {
    detail::topology& all = g.topology_;
    if (!splice.reuses_roots || operands.size() != all[root].operand_count ||
        g.types_.recall(all[root].op, operands, all) != all.result({root, 0}).type)
      return false;
    for (std::size_t i = 0; value(operands[i]) == all.operand(root, i);)
      if (++i == operands.size())
        return false;
    splice.set_operands(all, root, operands);
    all.begin_epoch();
    return true;
  }

  /// Retires a pure node or a read that has no use.
  static void erase(graph<Domain>& g, node_id unused, detail::splicer& splice) {
    if (g.is_pure(unused))
      splice.erase(g.topology_, unused);
    else
      edit(g, unused).commit(values(g.result_count(unused)), splice);
  }

  static void prune_uses(graph<Domain>& g, node_id n) { g.topology_.prune_uses(n); }

  detail::topology& links() const { return graph_.topology_; }

  void check(detail::stored_value old, const value& with) const {
    const detail::result_record& result = links().result(old);
    if (links().holds(with) ? links().result(with).type != result.type : with || result.uses != 0)
      refuse(old, with);
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void refuse_count(std::size_t count,
                                                                  std::size_t wanted) {
    fail("the replacement has ", count, " results, not ", wanted);
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(detail::stored_value old,
                                                     const value& with) const {
    if (!with)
      fail("result ", old.index, " is in use, but the replacement has no value for it");
    if (!links().holds(with))
      links().refuse("the replacement ", with);
    fail("the replacement has type ", attribute_text(graph_.type_of(with)), ", not ",
         attribute_text(graph_.type_of(old)));
  }

  graph<Domain>& graph_;
  node_id root_;
  std::uint32_t history_ = 0;
  bool closed_ = false;
};

/// Moves the uses of `root` to values that exist. Returns and fails as an `edit` does.
template <class Domain>
bool replace(graph<Domain>& g, detail::node_handle root, std::span<const value> with) {
  return edit<Domain>(g, root).commit(with);
}

template <class Domain> bool replace(graph<Domain>& g, detail::node_handle root, value with) {
  return replace(g, root, std::span<const value>(&with, 1));
}

}
