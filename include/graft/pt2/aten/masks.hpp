// Boolean masks as indices. How many elements `x[mask]` has depends on data, but in
// `z[mask] = f(x[mask])` that never shows: it is `choose(mask, f(x), z)`.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The positions along `axis` where a flat mask is set. It stands in until a write under the same
/// mask makes it dead; one that stays alive becomes opaque.
struct selection_op {
  static constexpr op_signature signature{.name = "pt2.selection", .operands = 2, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(selection_op, (std::int64_t, axis));

  tensor_type infer(const tensor_type& x, const tensor_type& mask) const {
    common_size(x.size(axis), mask.size(0), "the sizes of the mask and the tensor");
    return x.with(replaced(x.shape, axis, size_table::unknown_size()));
  }
};

inline bool is_mask(expr index) {
  return index.is_present() &&
         (index.element() == dtype::boolean || index.element() == dtype::uint8);
}

/// x[..., mask, ...], where the mask starts at `axis`.
inline expr select_under_mask(expr x, std::int64_t axis, expr mask) {
  return x.flatten(axis, axis + mask.rank() - 1)
      .apply(selection_op{axis}, flat(mask.cast(dtype::boolean)));
}

/// The nodes from selections to `result`, operands first. Empty unless all between are elementwise.
inline std::set<node_id> selected_nodes(expr result) {
  const tensor_graph& g = result.graph();
  std::set<node_id> found;
  for (values pending{result}; !pending.empty();) {
    const value next = pending.back();
    pending.pop_back();
    if (!has_unknown_size(g.type_of(next)) || !found.insert(next).second ||
        g.is<selection_op>(next))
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
/// integers are divided by 1.
inline expr for_all_candidates(expr result, std::int64_t axis, expr mask) {
  tensor_graph& g = result.graph();
  std::map<node_id, value> widened;
  for (const node_id n : selected_nodes(result)) {
    values operands = g.operands(n);
    for (value& source : operands)
      source = widened.contains(source) ? widened[source] : source;
    const auto* selection = g.get_if<selection_op>(n);
    if (selection != nullptr &&
        (g.type_of(operands[0]).rank() - selection->axis != result.rank() - axis ||
         !same_computation(g, operands[1], mask)))
      fail("it writes under one mask what another has selected");
    if (divides_integers(g, n) && scalar_of(g, operands[1]).value_or(0) == 0)
      operands[1] = mask.along(0, result.rank() - axis).choose(expr(g, operands[1]), 1);
    widened[n] = selection != nullptr ? operands[0] : g.add_like(n, operands);
  }
  if (widened.empty())
    fail("the number of elements that it writes depends on data");
  return {g, widened[result.id()]};
}

/// The length of an axis, as a tensor. That of a selection is counted at run time.
inline expr length_of(expr x, std::int64_t axis) {
  if (size_table::is_unknown(x.size(axis)))
    for (const node_id n : selected_nodes(x))
      if (x.graph().is<selection_op>(n))
        return expr(x.graph(), x.graph().operand(n, 1))
            .cast(dtype::int64)
            .reduce(reduction::sum, {0});
  return number(x.graph(), x.size(axis));
}

/// For each element of a flat mask, how many before it are set. `available` bounds the count.
inline expr rank_in_mask(expr mask, const size_expr& available) {
  const expr count = mask.cast(dtype::int64).apply(scan_op{reduction::sum, 0});
  return (count - 1).clamp(0, infinity).apply(binary::minimum, number(mask.graph(), available - 1));
}

/// x[..., mask, ...] = contents, where the mask starts at `axis`.
inline expr put_under_mask(expr x, std::int64_t axis, expr mask, expr contents, bool accumulate) {
  const std::int64_t rank = x.rank() - mask.rank() + 1;
  const expr flat_mask = flat(mask.cast(dtype::boolean));
  const bool selected = has_unknown_size(contents.type());
  if (selected)
    contents = for_all_candidates(contents, axis + contents.rank() - rank, flat_mask);
  contents = to_rank(contents, rank);
  const size_expr supplied = contents.size(axis);
  if (supplied == 0)
    return x;
  if (!selected && supplied != 1)
    contents = contents.take(axis, rank_in_mask(flat_mask, supplied));
  contents = unflatten(contents, axis, supplied == 1 ? dimensions(mask.rank(), 1) : mask.shape());
  const expr test = flat_mask.reshape(joined({mask.shape(), dimensions(rank - axis - 1, 1)}));
  return test.choose(accumulate ? x + contents : contents, x);
}

}
