// Running totals, sorting and searching along one axis.
#pragma once
#include <graft/pt2/aten/arithmetic.hpp>
#include <graft/pt2/aten/positions.hpp>
#include <graft/tensor/bisect.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline exprs running_total(call& c, expr x, std::int64_t axis) {
  const reduction kind = c.name() == "cumsum" ? reduction::sum : reduction::prod;
  return {x.cast(c.result().element).apply(scan_op{kind, axis})};
}

/// With the position where the extreme was last seen.
inline exprs running_extreme(call& c, expr x, std::int64_t axis) {
  const expr extreme =
      x.apply(scan_op{c.name() == "cummax" ? reduction::max : reduction::min, axis});
  const expr hits =
      (equals(x, extreme) | is_nan(x)).choose(coordinate(x, axis), number(c.graph(), 0));
  return {extreme, hits.apply(scan_op{reduction::max, axis})};
}

inline exprs differences(call& c, expr x, std::int64_t axis) {
  c.ignore({"prepend", "append"});
  if (c.integer("n", 1) == 0)
    return {x};
  exprs parts;
  for (const expr part : {c.maybe("prepend"), x, c.maybe("append")})
    if (part.is_present())
      parts.push_back(part.cast(c.result().element));
  x = make_concat(parts, axis);
  const binary minus = x.element() == dtype::boolean ? binary::bit_xor : binary::sub;
  for (std::int64_t n = unrolled(c.size("n", 1)); n > 0 && x.size(axis) != 0; --n) {
    const size_expr length = x.size(axis) - 1;
    x = x.slice(axis, 1, length).apply(minus, x.slice(axis, 0, length));
  }
  return {x};
}

inline exprs top(expr x, std::int64_t axis, const size_expr& count, bool smallest) {
  const expr found = x.apply(top_k_op{axis, count, smallest});
  return {found, found.result(1)};
}

inline exprs sort(call& c, expr x, std::int64_t axis) {
  c.ignore({"stable"});
  return top(x, axis, x.size(axis), !c.flag("descending"));
}

/// The element at `position` in ascending order, and where it was.
inline exprs select_ranked(call& c, expr x, std::int64_t axis, const size_expr& position) {
  c.ignore({"keepdim"});
  exprs found = top(x, axis, position + 1, true);
  for (expr& part : found)
    part = part.slice(axis, position, 1).reshape(c.result().shape);
  return found;
}

/// The lower of two middle elements, or the first NaN.
inline exprs median(call& c, expr x, std::int64_t axis) {
  const exprs middle = select_ranked(c, x, axis, floor_div(x.size(axis) - 1, 2));
  const exprs largest = top(x, axis, 1, false);
  const expr spoiled = is_nan(largest[0]).reshape(c.result().shape);
  return {spoiled.choose(largest[0].reshape(spoiled.shape()), middle[0]),
          spoiled.choose(largest[1].reshape(spoiled.shape()), middle[1])};
}

/// Among so few, comparing each with each is quicker than a search.
inline constexpr std::int64_t most_compared = 16;

/// How many in each line of `sorted` come before each of those `sought`, as int32. A single line
/// serves them all.
inline expr count_before(expr sorted, expr sought, bool after_equals) {
  const auto stops = after_equals ? tensor::detail::is_above : tensor::detail::is_at_least;
  const std::int64_t last = sorted.rank() - 1;
  const size_expr lines = product(sizes(sorted, 0, last));
  const expr rows = sorted.reshape({lines, sorted.size(last)});
  const expr x = sought.reshape({lines, product(sizes(sought, last, sought.rank()))});
  // A count would include each NaN, which a search may never meet.
  if (is_floating(rows.element()) || !provably(rows.size(1) <= most_compared))
    return tensor::detail::bisect(rows, x, stops).reshape(sought.shape());
  const expr candidates = rows.unsqueeze(1);
  const expr before = !stops(candidates, x.unsqueeze(2));
  return before.cast(dtype::int32).reduce(reduction::sum, {2}).reshape(sought.shape());
}

/// How many of the `sorted` elements come before each of those `sought`.
inline expr search(call& c, const operand& sorted, const operand& sought) {
  c.ignore({"out_int32", "right"});
  const bool after_equals = c.mode("side", {"left", "right"}) == "right" || c.flag("right");
  const dtype element = result_type({sorted, sought});
  expr lines = with_rank(sorted.as(element), 1);
  if (c.has("sorter"))
    lines = lines.apply(gather_op{lines.rank() - 1}, c.tensor("sorter"));
  return count_before(lines, sought.as(element), after_equals).cast(c.result().element);
}

/// Whether each element of `x` is in the vector `set`.
inline expr is_member(expr x, expr set) {
  const size_expr& count = set.size(0);
  if (provably(count <= 2 * most_compared) || provably(x.type().count() <= most_compared))
    return equals(x.unsqueeze(x.rank()), set).reduce(reduction::max, {x.rank()});
  // A search passes the NaN at the start of a falling order.
  const expr falling = top(set, 0, count, false)[0];
  const expr sought = flat(x).unsqueeze(0);
  const expr at = tensor::detail::bisect(falling.unsqueeze(0), sought, tensor::detail::is_at_most);
  const expr is_equal = equals(falling.pad(0, 0, 1).take(0, at), sought);
  return (is_equal & (at < number(x.graph(), count, dtype::int32))).reshape(x.shape());
}

inline expr is_in(call& c) {
  c.ignore({"assume_unique"});
  const dtype element = result_type({c.any(0), c.any(1)});
  const expr x = c.any(0).as(element);
  const expr found = is_member(x, flat(c.any(1).as(element)));
  return c.flag("invert") ? !found : found;
}

inline void add_ordering(spelling_table& t) {
  t.add("cumsum cumprod", along_axis(running_total));
  t.add("cummax cummin", along_axis(running_extreme));
  t.add("diff", along_axis(differences));
  t.add("sort", along_axis(sort));
  t.add("msort",
        [](call& c) { return sort(c, with_rank(c.self(), 1), 0)[0].reshape(c.self().shape()); });
  t.add("argsort",
        along_axis([](call& c, expr x, std::int64_t axis) { return exprs{sort(c, x, axis)[1]}; }));
  t.add("topk", along_axis([](call& c, expr x, std::int64_t axis) {
          c.ignore({"sorted"});
          return top(x, axis, c.size("k"), !c.flag("largest", true));
        }));
  t.add("kthvalue", along_axis([](call& c, expr x, std::int64_t axis) {
          return select_ranked(c, x, axis, c.size("k") - 1);
        }));
  t.add("median.dim", along_axis(median));
  t.add("median", [](call& c) {
    const expr x = flat(c.self());
    return x.size(0) == 0 ? exprs{x.scalar(std::numeric_limits<double>::quiet_NaN())}
                          : median(c, x, 0);
  });
  t.add("searchsorted", [](call& c) { return search(c, c.any(0), c.any(1)); });
  t.add("bucketize", [](call& c) { return search(c, c.any(1), c.any(0)); });
  t.add("isin", is_in);
}

}
