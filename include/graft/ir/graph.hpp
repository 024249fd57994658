// A dataflow graph on boost::adjacency_list.
#pragma once
#include <graft/ir/builtin.hpp>
#include <graft/ir/detail/schedule.hpp>
#include <graft/ir/detail/type_table.hpp>
#include <graft/ir/detail/unused_reads.hpp>

namespace graft::inline v0 {

template <class Domain> class edit;

namespace detail {
template <class Domain> class term_graph;
} // namespace detail

/// Free-form facts about a function or a module.
using attribute_map = std::map<std::string, std::string, std::less<>>;

/// One function: nodes that each apply an operation to the results of others. `Domain` names the
/// `type` of those results. A parameter of the type `node` takes a `node_id` or a `value`. The
/// graph stores no schedule. Operators that are not pure follow each other, in the order in which
/// they were added, by a hidden token. Handles last until `compact`, and so do references to
/// operations; references to types and origins last as long as the graph. A copy takes the handles
/// that its original had given out.
template <class Domain> class graph {
  /// A `node_id` or a `value`.
  using node = detail::node_handle;

public:
  using domain = Domain;
  using type = typename Domain::type;

  attribute_map attributes;

  // Out of line, since each is long and has many callers.
  [[gnu::noinline]] graph() { detail::intern_provenance(histories_, {}); }
  [[gnu::noinline]] graph(const graph&) = default;
  [[gnu::noinline]] graph(graph&&) noexcept = default;
  [[gnu::noinline]] graph& operator=(const graph&) = default;
  [[gnu::noinline]] graph& operator=(graph&&) noexcept = default;
  [[gnu::noinline]] ~graph() = default;

  // Building. During an edit these make drafts, which count only if it is committed. Adding fails,
  // and adds nothing, if a required operand is `none`, if one is not a live value of this graph, or
  // if their count or `infer` objects. An edit also refuses inputs, outputs, a write unless its
  // root writes, and a read for a pure root unless its rule has matched one.

  /// Adds the function's next input.
  value input(std::string name, type input_type) {
    return add(input_op<Domain>{std::move(name), std::move(input_type)});
  }

  /// Adds the function's next output.
  void output(std::string name, value result) { add(output_op{std::move(name)}, result); }

  /// Adds a node, infers its types and returns its first result. Optional operands may be `none`,
  /// or left off at the end.
  template <operator_type Op, std::same_as<value>... Values>
  value add(const Op& op, Values... operands) {
    constexpr op_signature signature = Op::signature;
    constexpr std::size_t count = sizeof...(Values);
    static_assert(count >= signature.operands &&
                      (signature.variadic || count <= signature.operands + signature.optional),
                  "graft: wrong operand count for this operator");
    const std::array<value, count> listed{operands...};
    return add(detail::info_of<Op, Domain>(), &op, listed);
  }

  template <operator_type Op> value add(const Op& op, std::span<const value> operands) {
    return add(detail::info_of<Op, Domain>(), &op, operands);
  }

  template <std::same_as<value>... Values>
  value add(const operation<Domain>& op, Values... operands) {
    return add(op, std::array<value, sizeof...(Values)>{operands...});
  }

  value add(const operation<Domain>& op, std::span<const value> operands) {
    return append(operations_.intern(op.info(), op.attributes(), &op), operands);
  }

  /// Adds the operation of `model` once more, with its origin, on other operands.
  [[gnu::noinline]] value add_like(node model, std::span<const value> operands) {
    const std::uint32_t history = topology_.at(model).provenance;
    const value result = append(topology_[model.node].op, operands);
    if (history != 0 && histories_[history].names_a_place())
      topology_[result].provenance = history;
    return result;
  }

  /// The origin of the nodes added from now on.
  void set_origin(const origin& from) {
    detail::provenance next = histories_[history_];
    next.from = from;
    set_provenance(next);
  }

  /// What the host knows the nodes by that are added from now on, such as the address of an
  /// instruction of its own. It follows them as their origin does, but is not in the text form.
  void set_host_handle(std::uintptr_t handle) {
    detail::provenance next = histories_[history_];
    next.host_handle = handle;
    set_provenance(next);
  }

  void set_provenance(const detail::provenance& history) {
    topology_.has_marks = topology_.has_marks || !history.applied_once.empty();
    history_ = detail::intern_provenance(histories_, history);
  }

  // Reading. Each fails for `none`, for a handle that is not of this graph as it now is, and for a
  // position that is out of range. A retired node can be read, but its results have no type.

  /// One more than the largest node number. Dead and retired nodes count until `compact`.
  std::size_t size() const { return topology_.nodes.size(); }
  /// Whether a rewrite has taken the node out of the graph.
  bool is_retired(node n) const { return topology_.at(n).retired; }

  /// The node's operator, with its attributes.
  const operation<Domain>& op(node n) const { return operations_[topology_.at(n).op]; }
  bool is_pure(node n) const { return topology_.at(n).kind == detail::node_kind::pure; }
  /// Whether the node is part of the signature, and computes nothing.
  bool is_input_or_output(node n) const { return topology_.at(n).is_input_or_output(); }

  /// False for `none`, as `get_if` is null. Both fail if the operator is another type of that name.
  template <operator_type Op> bool is(node n) const {
    return n.node != no_node && topology_.at(n).op_id == op_id<Op> && op(n).template is<Op>();
  }

  /// The node's attributes if its operator is an `Op`, or else null.
  template <operator_type Op> const Op* get_if(node n) const {
    return is<Op>(n) ? static_cast<const Op*>(op(n).attributes()) : nullptr;
  }

  /// Every optional operand counts, present or not.
  std::size_t operand_count(node n) const { return topology_.at(n).operand_count; }

  /// `none` for an optional operand that is absent.
  value operand(node n, std::size_t i) const {
    if (i >= operand_count(n))
      refuse_operand(n, i);
    return topology_.stamped(topology_.operand(n.node, i));
  }

  /// All of them, with `none` for each that is absent.
  [[gnu::noinline]] values operands(node n) const {
    values all(operand_count(n));
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = topology_.stamped(topology_.operand(n.node, i));
    return all;
  }

  std::size_t result_count(node n) const { return topology_.at(n).result_count; }

  [[gnu::noinline]] values results(node n) const {
    values all(result_count(n));
    for (std::uint32_t i = 0; i < all.size(); ++i)
      all[i] = topology_.stamped({n.node, i});
    return all;
  }

  /// The type that inference gave the value. Equal types have one address.
  [[gnu::noinline]] const type& type_of(const value& v) const {
    if (!topology_.holds(v))
      topology_.refuse("the value has no type, since it ", v);
    return types_[topology_.result(v).type];
  }

  /// An output is a use, and `mul(x, x)` is two. A result that the node lacks has none.
  std::size_t use_count(value v) const {
    return v.index < result_count(v) ? topology_.shown_uses(topology_.result(v).uses) : 0;
  }
  std::size_t use_count(node_id n) const { return topology_.shown_uses(topology_.at(n).uses); }

  /// One entry for each use of any result.
  std::vector<node_id> users(node n) const {
    topology_.require_true_uses();
    std::vector<node_id> all;
    if (topology_.at(n).uses > 0)
      topology_.for_each_use(n.node, [&](node_id user, std::uint32_t slot) {
        if (topology_.slots[slot].operand.index != detail::token)
          all.push_back(user);
      });
    return all;
  }

  /// The inputs, in the order in which they were added.
  values inputs() const {
    values all;
    for (const node_id n : topology_.inputs)
      all.push_back(topology_.stamped({n, 0}));
    return all;
  }

  /// The values that the function returns, in the order in which they were added.
  values outputs() const {
    values all;
    for (const node_id n : topology_.outputs)
      all.push_back(operand(n, 0));
    return all;
  }

  const std::string& input_name(std::size_t i) const {
    return get_if<input_op<Domain>>(nth(topology_.inputs, i, "input"))->name;
  }

  const std::string& output_name(std::size_t i) const {
    return get_if<output_op>(nth(topology_.outputs, i, "output"))->name;
  }

  /// The last operator before `n` that may write, or `no_node`. Fails unless `n` reads or writes.
  node_id last_write(node n) const {
    topology_.require_true_uses();
    if (!topology_.at(n).is_ordered())
      fail(where(n), " has no place in the order of effects, so no write comes before it");
    return topology_.memory_before(n.node);
  }

  /// Where the node came from. It is empty if none was set.
  const origin& origin_of(node n) const { return provenance_of(n).from; }
  /// 0 if it has none.
  std::uintptr_t host_handle_of(node n) const { return provenance_of(n).host_handle; }

  const detail::provenance& provenance_of(node n) const {
    return histories_[topology_.at(n).provenance];
  }

  /// Such as "conv at layer1.0.conv1 (resnet.py:94)", for messages.
  [[gnu::cold]] std::string where(node n) const {
    const auto* unknown = get_if<opaque_op<Domain>>(n);
    const std::string name = escaped(unknown != nullptr ? unknown->name : op(n).name());
    if (origin_of(n).empty())
      return message(name, " at node ", index_of(n.node));
    return message(name, " at ", origin_of(n));
  }

  /// The inputs, then each node that an effect or an output needs, after its operands, then the
  /// output nodes. The order derives from the graph's shape alone.
  std::vector<node_id> schedule() const { return detail::schedule(topology_); }

  /// The graph for Boost.Graph algorithms, valid until it changes or moves. A vertex is `index_of`
  /// a node, and an edge runs from a user to its operand, or from an effect to the one before it.
  /// It is const so that it binds to the `Graph&` that some algorithms take.
  const detail::topology::view_type view() const { return topology_.view(); }

  /// Keeps the nodes of `schedule` alone, less the reads that nothing needs, renumbered in its
  /// order. Returns whether any was dead. Fails during an edit.
  bool compact() {
    refuse_in_edit("compacted");
    if (topology_.has_reads)
      detail::skip_unused_reads(topology_);
    const std::vector<node_id> order = schedule();
    const std::size_t before = size() - topology_.retired;
    detail::renumber(topology_, order);
    release_unused_operations();
    return before != size();
  }

  /// The structure without the domain, for the engine's own use.
  const detail::topology& topology() const { return topology_; }

private:
  friend class edit<Domain>;
  friend class detail::term_graph<Domain>;

  void refuse_in_edit(const char* action) const {
    if (topology_.edited != no_node)
      fail("a graph cannot be ", action, " during a rewrite");
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse_operand(node n, std::size_t i) const {
    fail(where(n), " has no operand ", i, ": it has ", operand_count(n));
  }

  static node_id nth(const std::vector<node_id>& all, std::size_t i, const char* kind) {
    if (i >= all.size())
      fail("the graph has no ", kind, " ", i, ": it has ", all.size());
    return all[i];
  }

  // What every rule calls stays out of line, or each rule would compile its own copy.
  [[gnu::noinline]] value add(const detail::op_info<Domain>& info, const void* op,
                              std::span<const value> operands) {
    return append(operations_.intern(info, op), operands);
  }

  [[gnu::noinline]] value append(std::uint32_t op, std::span<const value> operands) {
    const auto& info = operations_[op].info();
    if (op == topology_.op_types.size())
      topology_.op_types.push_back(info.key);
    const std::size_t count =
        std::max(info.signature.operands + info.signature.optional, operands.size());
    const auto first_slot = static_cast<std::uint32_t>(topology_.slots.size());
    const auto first_result = static_cast<std::uint32_t>(topology_.results.size());
    const detail::node_kind kind = detail::on_error(
        [&] {
          const detail::node_kind found = kind_of(info);
          types_.add_results(operations_[op], op, operands, topology_);
          return found;
        },
        [&](const error& cause) {
          const origin& from = histories_[history_].from;
          fail(info.signature.name, from.empty() ? "" : " at ", from, ": ", cause.what());
        });
    for (std::size_t i = 0; i < count; ++i)
      topology_.slots.push_back({i < operands.size() ? operands[i] : none});

    const auto n = node_id(size());
    detail::node_record& made = topology_.push_draft();
    made.op_id = info.id;
    made.op = op;
    made.provenance = history_;
    made.first_slot = first_slot;
    made.operand_count = static_cast<std::uint32_t>(count);
    made.first_result = first_result;
    made.result_count = static_cast<std::uint32_t>(topology_.results.size()) - first_result;
    made.kind = kind;
    if (kind != detail::node_kind::pure)
      enlist(n);
    if (topology_.edited == no_node)
      topology_.commit_drafts();
    return topology_.stamped({n, 0});
  }

  [[gnu::noinline]] void enlist(node_id n) {
    const detail::node_kind kind = topology_[n].kind;
    if (!topology_[n].is_ordered()) {
      (kind == detail::node_kind::input ? topology_.inputs : topology_.outputs).push_back(n);
      return;
    }
    const node_id before = std::exchange(topology_.last_effect, n);
    topology_.slots.push_back({value{before, detail::token}});
    topology_.slots.push_back({value{topology_.memory_after(before), detail::token}});
    topology_.has_reads = topology_.has_reads || kind == detail::node_kind::read;
  }

  detail::node_kind kind_of(const detail::op_info<Domain>& info) const {
    if (info.signature.pure)
      return detail::node_kind::pure;
    if (info.id == op_id<input_op<Domain>> || info.id == op_id<output_op>) {
      refuse_in_edit("given another signature");
      return info.id == op_id<output_op> ? detail::node_kind::output : detail::node_kind::input;
    }
    const bool reads = info.signature.reads;
    if (topology_.edited != no_node && !(reads && takes_reads_) &&
        topology_[topology_.edited].kind != detail::node_kind::write)
      fail(!is_pure(topology_.edited) ? "an operator that writes cannot replace one that only reads"
           : reads ? "a read can replace a pure operator only if the pattern has matched a read"
                   : "an operator with effects cannot replace a pure one");
    return reads ? detail::node_kind::read : detail::node_kind::write;
  }

  /// Lets go of attributes, which may hold weights.
  void release_unused_operations() {
    std::vector<std::uint32_t> kept;
    std::vector<std::uint32_t> renamed(operations_.size(), ~0U);
    for (std::size_t n = 0; n < size(); ++n) {
      std::uint32_t& op = topology_.nodes[n].op;
      if (renamed[op] == ~0U) {
        renamed[op] = static_cast<std::uint32_t>(kept.size());
        kept.push_back(op);
      }
      op = renamed[op];
    }
    operations_.keep(kept);
    topology_.op_types.clear();
    for (std::uint32_t op = 0; op < operations_.size(); ++op)
      topology_.op_types.push_back(operations_[op].info().key);
    types_.forget_operations();
  }

  detail::topology topology_;
  detail::operation_pool<Domain> operations_;
  detail::type_table<Domain> types_;
  detail::pool<detail::provenance> histories_;
  /// That of the nodes added from now on.
  std::uint32_t history_ = 0;
  /// Whether the edit under way has a place for reads.
  bool takes_reads_ = false;
};

}
