// Selections: tensors whose size only the data tells, but has a bound. While a graph is read, such
// a size is a symbol like any other. program/pad_selections.hpp then puts its bound in its place.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Says that `size` has the value of the operand from here on, and is at most `bound`.
struct count_op {
  static constexpr op_signature signature{.name = "pt2.count", .operands = 1};
  BOOST_HANA_DEFINE_STRUCT(count_op, (size_expr, size), (size_expr, bound));

  static void infer(const tensor_type& count) {
    check_type(&count, {dtype::int64, {}}, "the count");
  }
};

/// The size that `count` is. The archive calls it `declared`, which may only tell its range.
inline size_expr size_from(call& c, expr count, const size_expr& bound, size_expr declared) {
  if (size_table::is_unbounded(declared))
    declared = c.symbols().new_count({std::max<std::int64_t>(declared.range().low, 0),
                                      std::min(declared.range().high, bound.range().high)});
  c.graph().add(count_op{declared, bound}, count.id());
  return declared;
}

inline expr count_of(expr mask) {
  return flat(mask).cast(dtype::int32).reduce(reduction::sum, {0}).cast(dtype::int64);
}

/// The first `length` row-major positions at which the mask is set, and after them the others.
inline expr first_positions(expr mask, const size_expr& length) {
  return flat(mask).cast(dtype::int32).apply(top_k_op{0, length, false}).result(1);
}

/// The row-major positions at which the mask is set.
inline expr set_positions(call& c, expr mask,
                          const size_expr& declared = size_table::unknown_size()) {
  mask = mask.cast(dtype::boolean);
  return first_positions(mask, size_from(c, count_of(mask), mask.type().count(), declared));
}

/// The flat mask, if the node takes the `set_positions` of one.
inline value selecting_mask(const tensor_graph& g, node_id n) {
  if (!g.is<take_op>(n))
    return none;
  const value positions = g.operand(n, 1);
  const auto* best = g.get_if<top_k_op>(positions);
  if (best == nullptr || best->smallest || positions.index != 1 ||
      !g.is<cast_op>(g.operand(positions, 0)))
    return none;
  const value mask = g.operand(g.operand(positions, 0), 0);
  return g.type_of(mask).element == dtype::boolean && g.type_of(mask).rank() == 1 ? mask : none;
}

/// Row-major positions in a shape, as an index for each of its axes.
inline exprs coordinates_of(expr positions, const dimensions& shape) {
  exprs all(shape.size(), positions);
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    const expr length = number(positions.graph(), max_size(shape[axis], 1));
    all[axis - 1] = all[axis].apply(binary::floor_divide, length);
    all[axis] = all[axis].apply(binary::remainder, length);
  }
  return all;
}

/// The same as a matrix, with a row for each position.
inline expr coordinate_rows(expr positions, const dimensions& shape) {
  exprs columns = coordinates_of(positions, shape);
  for (expr& column : columns)
    column = column.unsqueeze(1);
  return columns.empty() ? positions.scalar(0).expand({positions.size(0), 0})
                         : make_concat(columns, 1);
}

inline expr nonzero(call& c) {
  return coordinate_rows(set_positions(c, c.self(), c.result().size(0)), c.self().shape());
}

inline exprs nonzero_by_axis(call& c) {
  const expr x = with_rank(c.self(), 1);
  return coordinates_of(set_positions(c, x, c.result().size(0)), x.shape());
}

inline expr nonzero_static(call& c) {
  const expr mask = c.self().cast(dtype::boolean);
  const size_expr wanted = c.size("size");
  const size_expr available = min_size(wanted, mask.type().count());
  const expr fill = c.any("fill_value", -1).as(dtype::int64);
  if (available == 0 || mask.rank() == 0)
    return fill.expand({wanted, mask.rank()});
  const expr rows =
      coordinate_rows(first_positions(mask, available), mask.shape()).pad(0, 0, wanted - available);
  const expr count = count_of(mask);
  return (coordinate(rows, 0) < count).choose(rows, fill);
}

inline expr masked_select(call& c) {
  const dimensions shape = broadcast_shapes(c.self().shape(), c.tensor("mask").shape());
  const expr positions = set_positions(c, c.tensor("mask").expand(shape), c.result().size(0));
  return flat(c.self().expand(shape)).take(0, positions);
}

/// Each run of equal elements in a vector: its element, for each element its run, and its length.
inline exprs runs_of(call& c, expr x) {
  const size_expr& length = x.size(0);
  const expr place = coordinate(x, 0);
  const expr before = x.take(0, (place - 1).clamp(0, infinity));
  const expr is_first = equals(place, 0);
  const expr begins = is_first | x.apply(comparison::not_equal, before);
  const expr starts = set_positions(c, begins, c.result().size(0));
  const expr run = begins.cast(dtype::int64).apply(scan_op{reduction::sum, 0}) - 1;
  const expr ends =
      make_concat({starts, number(c.graph(), length).reshape({1})}, 0).slice(0, 1, starts.size(0));
  return {x.take(0, starts), run, ends - starts};
}

/// A result that was not asked for is empty.
inline exprs unique(call& c) {
  c.ignore({"sorted"});
  if (c.has("dim") && c.self().rank() != 1)
    fail("the number of distinct slices depends on data, and only elements are supported");
  c.ignore({"dim"});
  const expr x = flat(c.self());
  const bool sorts = c.name() != "unique_consecutive";
  const expr ordered = sorts ? x.apply(top_k_op{0, x.size(0), true}) : x;
  exprs found = runs_of(c, ordered);
  const expr empty = make_iota(c.graph(), 0);
  const expr run = sorts ? put(found[1], ordered.result(1), found[1]) : found[1];
  found[1] = c.flag("return_inverse") ? run.reshape(c.self().shape()) : empty;
  found[2] = c.flag("return_counts") ? found[2] : empty;
  // Some versions of PyTorch declare the sizes of those results all the same.
  for (std::size_t i = 1; i < std::min(found.size(), c.results().size()); ++i)
    if (found[i].id() == empty.id() && c.results()[i] != empty.type())
      found.resize(i);
  return found;
}

inline void add_selections(spelling_table& t) {
  t.add("nonzero argwhere", nonzero);
  t.add("nonzero_numpy where.default", nonzero_by_axis);
  t.add("nonzero_static", nonzero_static);
  t.add("masked_select", masked_select);
  t.add("_unique _unique2 unique_consecutive", unique);
}

}
