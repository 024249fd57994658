// Rebuilding a graph in order, for edits that change types or signatures.
#pragma once
#include <graft/ir/graph.hpp>

namespace graft::inline v0 {

/// The old graph, the new one, and what each old value has become. Members fail for a handle of the
/// wrong graph, for a wrong number of results, or for reading a value that is not mapped.
template <class From, class To = From> class conversion {
public:
  const graph<From>& from;
  graph<To> to;

  explicit conversion(const graph<From>& source)
      : from(source), mapped_(source.topology().results.size()) {
    to.attributes = source.attributes;
  }

  /// `none` stays `none`.
  value operator[](value old) const {
    if (old && !is_mapped(old))
      fail("the conversion gave no value for result ", old.index, " of ", from.where(old));
    return old ? mapped_[slot(old)] : none;
  }

  bool is_mapped(value old) const { return old && mapped_[slot(old)]; }

  /// What the operands of an old node have become.
  values operands(node_id old) const {
    values all = from.operands(old);
    for (value& v : all)
      v = (*this)[v];
    return all;
  }

  /// A later call overrides an earlier one.
  void map(value old, value made) {
    if (made && !to.topology().knows(made))
      to.topology().refuse("what an old value is mapped to must be of the new graph, but it ",
                           made);
    mapped_[slot(old)] = made;
  }

  /// For a node with several results, `made` is the first of as many.
  void map(node_id old, value made) {
    for (std::uint32_t i = 0; i < from.result_count(old); ++i)
      map(value{old, i}, value{made.node, made.index + i, made.stamp});
  }

  void map(node_id old, std::span<const value> made) {
    if (made.size() != from.result_count(old))
      fail(from.where(old), " has ", from.result_count(old), " results, not ", made.size());
    for (std::uint32_t i = 0; i < made.size(); ++i)
      map(value{old, i}, made[i]);
  }

  /// Adds the same operation on the new operands, and maps the old node to it.
  value copy(node_id old)
    requires std::is_same_v<From, To>
  {
    const value made = to.add(from.op(old), operands(old));
    map(old, made);
    return made;
  }

private:
  std::size_t slot(value old) const {
    if (!from.topology().holds(old))
      from.topology().refuse("a conversion maps values of the old graph, but this one ", old);
    return from.topology()[old].first_result + old.index;
  }

  values mapped_;
};

/// Fails if `is_legal(g, node)` rejects any operator, and lists them all.
template <class Domain, class Legal> void require_legal(const graph<Domain>& g, Legal is_legal) {
  std::string lines;
  for (const node_id n : g.schedule())
    if (!g.is_input_or_output(n) && !is_legal(g, n))
      lines += "\n  " + g.where(n);
  if (!lines.empty())
    fail("these operators could not be converted:", lines);
}

/// Calls `step(conversion&, node)` for each node of `g.schedule()`, inputs and outputs included.
/// What a step adds gets that node's origin and host handle. `To` names another domain for the
/// result. It fails if a step does, or if `is_legal` is given and rejects an operator.
template <class To = void, class From, class Step> auto convert(const graph<From>& g, Step step) {
  conversion<From, std::conditional_t<std::is_void_v<To>, From, To>> c(g);
  for (const node_id n : g.schedule()) {
    c.to.set_provenance(g.provenance_of(n));
    step(c, n);
  }
  c.to.set_provenance({});
  c.to.compact();
  return std::move(c.to);
}

template <class To = void, class From, class Step, class Legal>
auto convert(const graph<From>& g, Step step, Legal is_legal) {
  auto converted = convert<To>(g, std::move(step));
  require_legal(converted, std::move(is_legal));
  return converted;
}

}
