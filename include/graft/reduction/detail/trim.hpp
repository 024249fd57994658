// The steps that leave a function its operators, but fewer outputs, leaves or operands.
#pragma once
#include <graft/reduction/detail/rebuilding.hpp>

namespace graft::inline v0::detail::reducing {

template <class Domain>
rebuilt<Domain> drop_outputs(const graph<Domain>& g, std::span<const node_id> chosen) {
  const std::vector<bool> goes = as_flags(chosen, g.size());
  const auto copy_the_rest = [&](conversion<Domain>& c, node_id n) {
    if (!goes[index_of(n)])
      c.copy(n);
  };
  return {convert(g, copy_the_rest), g.inputs()};
}

template <class Domain> bool is_leaf(const graph<Domain>& g, node_id n) {
  return g.template is<input_op<Domain>>(n) || (is_constant(g, n) && g.result_count(n) == 1);
}

/// The chosen inputs and constants go. Their users get the leaf of that type at `position` among
/// those that stay, or the last. Where none would stay, the first that is used does.
template <class Domain>
rebuilt<Domain> merge_leaves(const graph<Domain>& g, std::span<const node_id> chosen,
                             std::size_t position) {
  std::vector<bool> goes = as_flags(chosen, g.size());
  const std::vector<node_id> leaves = nodes_where(g, [&](node_id n) { return is_leaf(g, n); });
  std::map<const typename Domain::type*, values> staying;
  for (const node_id n : leaves)
    if (!goes[index_of(n)])
      staying[&g.type_of({n, 0})].push_back({n, 0});
  for (const node_id n : leaves)
    if (values& alike = staying[&g.type_of({n, 0})]; alike.empty() && g.use_count(n) > 0) {
      alike.push_back({n, 0});
      goes[index_of(n)] = false;
    }

  conversion<Domain> c(g);
  const auto copy = [&](node_id n) {
    c.to.set_provenance(g.provenance_of(n));
    c.copy(n);
  };
  for (const node_id n : leaves)
    if (!goes[index_of(n)])
      copy(n);
  for (const node_id n : leaves)
    if (const values& alike = staying[&g.type_of({n, 0})]; goes[index_of(n)] && !alike.empty())
      c.map(n, c[alike[std::min(position, alike.size() - 1)]]);
  for (const node_id n : g.schedule())
    if (!is_leaf(g, n))
      copy(n);
  c.to.set_provenance({});
  c.to.compact();
  values sources = g.inputs();
  std::erase_if(sources, [&](value input) { return goes[index_of(input)]; });
  return {std::move(c.to), std::move(sources)};
}

using operand_place = std::pair<node_id, std::size_t>;

/// Those that are optional or variadic, and present. A call's belong to its callee's signature.
template <class Domain> std::vector<operand_place> spare_operands(const graph<Domain>& g) {
  std::vector<operand_place> found;
  for (const node_id n : g.schedule())
    for (std::size_t i = g.op(n).signature().operands; i < g.operand_count(n); ++i)
      if (g.operand(n, i) && g.op(n).callees().empty())
        found.emplace_back(n, i);
  return found;
}

/// Fails if an operator, or a user of it, cannot do without them.
template <class Domain>
rebuilt<Domain> drop_operands(const graph<Domain>& g, std::span<const operand_place> chosen) {
  const std::set<operand_place> goes(chosen.begin(), chosen.end());
  const auto copy_with_fewer = [&](conversion<Domain>& c, node_id n) {
    const op_signature& signature = g.op(n).signature();
    values operands;
    for (std::size_t i = 0; i < g.operand_count(n); ++i)
      if (!goes.contains({n, i}))
        operands.push_back(c[g.operand(n, i)]);
      else if (i < signature.operands + signature.optional)
        operands.push_back(none);
    c.map(n, c.to.results(c.to.add(g.op(n), operands)));
  };
  return {convert(g, copy_with_fewer), g.inputs()};
}

}
