// Writes under boolean masks. In `z[mask] = f(x[mask])` nothing has to be selected: it is
// `choose(mask, f(x), z)`.
#pragma once
#include <graft/pt2/aten/selections.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline bool is_mask(expr index) {
  return index.is_present() &&
         (index.element() == dtype::boolean || index.element() == dtype::uint8);
}

/// The nodes from selections to `result`, operands first. Empty unless all between are elementwise.
inline std::set<node_id> selected_nodes(expr result) {
  const tensor_graph& g = result.graph();
  std::set<node_id> found;
  for (values pending{result}; !pending.empty();) {
    const value next = pending.back();
    pending.pop_back();
    if (!has_unknown_size(g.type_of(next)) || !found.insert(next).second || selecting_mask(g, next))
      continue;
    if (!g.op(next).has<elementwise>())
      return {};
    for (const value source : g.operands(next))
      pending.push_back(source);
  }
  return found;
}

/// Whether two values are computed alike, as far as a few steps show.
inline bool same_computation(const tensor_graph& g, value a, value b, int steps = 6) {
  if (a == b || !a || !b || steps == 0)
    return a == b;
  const values left = g.operands(a);
  const values right = g.operands(b);
  return g.is_pure(a) && g.op(a) == g.op(b) && a.index == b.index && left.size() <= 3 &&
         std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](value x, value y) { return same_computation(g, x, y, steps - 1); });
}

/// Whether the node fails for a second operand of 0.
inline bool divides_integers(const tensor_graph& g, node_id n) {
  return (g.is<floor_divide_op>(n) || g.is<remainder_op>(n) || g.is<fmod_op>(n)) &&
         is_integer(g.type_of(g.operand(n, 1)).element);
}

/// What `result` would be if the flat mask behind its selections were all true. Where it is not,
/// integers are divided by 1. Absent unless they all selected by `mask`, along `axis`.
inline expr for_all_candidates(expr result, std::int64_t axis, expr mask) {
  tensor_graph& g = result.graph();
  const std::set<node_id> nodes = selected_nodes(result);
  const auto selects_otherwise = [&](node_id n) {
    const value own = selecting_mask(g, n);
    return own && (g.type_of(g.operand(n, 0)).rank() - g.get_if<take_op>(n)->axis !=
                       result.rank() - axis ||
                   !same_computation(g, own, mask));
  };
  if (nodes.empty() || std::ranges::any_of(nodes, selects_otherwise))
    return {};
  std::map<node_id, value> widened;
  for (const node_id n : nodes) {
    values operands = g.operands(n);
    if (selecting_mask(g, n)) {
      widened[n] = operands[0];
      continue;
    }
    for (value& source : operands)
      source = widened.contains(source) ? widened[source] : source;
    if (divides_integers(g, n) && scalar_of(g, operands[1]).value_or(0) == 0)
      operands[1] = mask.along(0, result.rank() - axis).choose(expr(g, operands[1]), 1);
    widened[n] = g.add_like(n, operands);
  }
  return {g, widened[result.id()]};
}

/// The length of an axis, as a tensor.
inline expr length_of(expr x, std::int64_t axis) { return number(x.graph(), x.size(axis)); }

/// For each element of a flat mask, how many before it are set. `available` bounds the count.
inline expr rank_in_mask(expr mask, const size_expr& available) {
  const expr count = mask.cast(dtype::int64).apply(scan_op{reduction::sum, 0});
  return (count - 1).clamp(0, infinity).apply(binary::minimum, number(mask.graph(), available - 1));
}

/// x[..., mask, ...] = contents, where the mask starts at `axis`.
inline expr put_under_mask(expr x, std::int64_t axis, expr mask, expr contents, bool accumulate) {
  const std::int64_t rank = x.rank() - mask.rank() + 1;
  const expr flat_mask = flat(mask.cast(dtype::boolean));
  const expr widened = for_all_candidates(contents, axis + contents.rank() - rank, flat_mask);
  contents = to_rank(widened.is_present() ? widened : contents, rank);
  if (contents.size(axis) == 0)
    return x;
  if (!widened.is_present() && size_table::is_unknown(contents.size(axis)))
    contents = contents.pad(axis, 0, 1); // A run may find it empty.
  const size_expr supplied = contents.size(axis);
  if (!widened.is_present() && supplied != 1)
    contents = contents.take(axis, rank_in_mask(flat_mask, supplied));
  contents = unflatten(contents, axis, supplied == 1 ? dimensions(mask.rank(), 1) : mask.shape());
  const expr test = flat_mask.reshape(joined({mask.shape(), dimensions(rank - axis - 1, 1)}));
  return test.choose(accumulate ? x + contents : contents, x);
}

}
