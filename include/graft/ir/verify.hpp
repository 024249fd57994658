// Checks that a graph or a module is well formed.
#pragma once
#include <graft/ir/call.hpp>

namespace graft::inline v0 {

namespace detail {

/// Every use is of a live node, is counted, and has its edge in the adjacency list.
inline void verify_links(const topology& links) {
  std::vector<std::uint32_t> uses(links.results.size());
  std::size_t unmatched = 0;
  for (const node_record& node : links.nodes)
    for (std::uint32_t slot = node.first_slot; !node.retired && slot < node.end_slot(); ++slot)
      if (const value v = links.slots[slot].operand) {
        if (links[v].retired)
          fail("node ", index_of(v), " is retired, but in use");
        ++unmatched;
        if (v.index != token)
          ++uses[links[v].first_result + v.index];
      }
  for (std::size_t n = 0; n < links.nodes.size(); ++n) {
    const node_record& node = links.nodes[n];
    for (std::uint32_t r = node.first_result; r < node.first_result + node.result_count; ++r)
      if (links.results[r].uses != uses[r])
        fail("node ", n, " counts ", links.results[r].uses, " uses, but has ", uses[r]);
    if (node.is_ordered() && !node.retired &&
        links.memory_before(node_id(n)) != links.memory_after(links.previous_effect(node_id(n))))
      fail("node ", n, " is not linked to the last write before it");
    links.for_each_use(node_id(n), [&](node_id, std::uint32_t slot) {
      unmatched -= links.slots[slot].operand.node == node_id(n) ? 1 : 0;
    });
  }
  if (unmatched != 0)
    fail("the edges do not match the operands");
}

template <class Domain> void verify_types(const graph<Domain>& g, node_id n) {
  using type = typename Domain::type;
  std::vector<const type*> operands;
  for (const value v : g.operands(n))
    operands.push_back(v ? &g.type_of(v) : nullptr);
  std::vector<type> results;
  g.op(n).info().infer(g.op(n).attributes(), operands, results);
  if (results.size() != g.result_count(n))
    fail("it has ", g.result_count(n), " results, but inference gives ", results.size());
  for (std::uint32_t i = 0; i < results.size(); ++i)
    if (!attribute_traits<type>::equal(results[i], g.type_of({n, i})))
      fail("it has type ", attribute_text(g.type_of({n, i})), ", but inference gives ",
           attribute_text(results[i]));
}

} // namespace detail

/// Checks that a graph is well formed. Fails on a cycle, a broken link, or a type that inference
/// does not give.
template <class Domain> void verify(const graph<Domain>& g) {
  detail::verify_links(g.topology());
  for (const node_id n : detail::schedule(g.topology(), true))
    detail::on_error([&] { detail::verify_types(g, n); },
                     [&](const error& cause) { fail(g.where(n), ": ", cause.what()); });
}

namespace detail {

template <class Domain>
void verify_callees(const graph_module<Domain>& m, const graph<Domain>& g,
                    const option_set& options) {
  for (const node_id n : g.schedule()) {
    const std::vector<std::string> callees = callees_in(m, g, n);
    if (const std::optional<call_convention> convention = ask<call_like>(g.op(n), options))
      on_error([&] { verify_call(m, g, n, *convention, callees); },
               [&](const error& cause) { fail(g.where(n), ": ", cause.what()); });
  }
}

} // namespace detail

/// Also fails if an operator names a function that the module lacks, or if a call does not suit its
/// callee. `options` may hold interfaces that were attached.
template <class Domain>
void verify(const graph_module<Domain>& m, const option_set& options = detail::no_options) {
  for (const auto& function : m.functions)
    detail::on_error(
        [&] {
          verify(function.second);
          detail::verify_callees(m, function.second, options);
        },
        [&](const error& cause) { fail("in function ", function.first, ": ", cause.what()); });
}

/// Fails if the module holds opaque operators, and lists them all with their origins.
template <class Domain> void refuse_opaque(const graph_module<Domain>& m) {
  std::set<std::string> seen;
  std::string lines;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (g.template is<opaque_op<Domain>>(n) && seen.insert(g.where(n)).second)
        lines += "\n  " + g.where(n);
  if (!lines.empty())
    fail("unsupported operator", seen.size() > 1 ? "s:" : ":", lines);
}

}
