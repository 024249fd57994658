// A value of a graph, seen as the term below it.
#pragma once
#include <graft/ir/print.hpp>

namespace graft::inline v0::detail {

/// Visits the nodes of a term that are new, operands first and from left to right. `visit` must
/// leave its node no longer new.
template <class Domain, class IsNew, class Visit>
void for_each_new_node(const graph<Domain>& g, value term, const IsNew& is_new,
                       const Visit& visit) {
  for (values open{term}; !open.empty();) {
    const value v = open.back();
    const std::size_t waiting = open.size();
    for (std::size_t i = is_new(v) ? g.operand_count(v) : 0; i-- > 0;)
      if (is_new(g.operand(v, i)))
        open.push_back(g.operand(v, i));
    if (open.size() > waiting)
      continue;
    open.pop_back();
    if (is_new(v))
      visit(v.node);
  }
}

template <class Domain>
void write_term(const graph<Domain>& g, value v, std::size_t depth, text_writer& out) {
  if (!v) {
    out << '_';
  } else if (const auto* input = g.template get_if<input_op<Domain>>(v)) {
    out << (input->name.empty() ? message("%", index_of(v)) : quote_unless_word(input->name));
  } else {
    out << g.op(v).name();
    if (const fields attributes = g.op(v).fields(); !attributes.all_unset())
      attributes.print(out);
    if (!g.is_pure(v))
      out << '%' << index_of(v);
    else if (depth == 0 && g.operand_count(v) > 0)
      out << "(...)";
    else
      for (std::size_t i = 0; i < g.operand_count(v); ++i) {
        write_term(g, g.operand(v, i), depth - 1, out << (i == 0 ? "(" : ", "));
        out << (i + 1 == g.operand_count(v) ? ")" : "");
      }
    out << (g.result_count(v) > 1 ? message(".", v.index) : "");
  }
}

/// A nested expression, to the depth that fits a line or two. A read or a write has its number.
template <class Domain> [[gnu::cold]] std::string term_text(const graph<Domain>& g, value v) {
  constexpr std::size_t most_nodes = 40;
  std::size_t depth = 0;
  values level{v};
  for (std::size_t count = 1; !level.empty() && (count <= most_nodes || depth < 2); ++depth) {
    values below;
    for (const value user : level)
      if (user && g.is_pure(user))
        std::ranges::copy(g.operands(user), std::back_inserter(below));
    count += below.size();
    level = std::move(below);
  }
  text_writer out;
  write_term(g, v, depth - 1, out);
  return out.take();
}

}
