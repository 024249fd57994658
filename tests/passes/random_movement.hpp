// Random steps that rearrange a value. Each may also do nothing, in a way that a rule should see.
#pragma once
#include "random_source.hpp"

namespace random_graphs {

/// The same elements: axes split, merged, added and dropped, or their sizes shuffled.
inline dimensions regrouped(random_source& r, dimensions shape) {
  do {
    const std::int64_t axis = r.below(std::ssize(shape));
    const std::int64_t how = r.below(5);
    if (how == 0 && shape.size() < 5)
      shape = spliced(shape, r.one_in(2) ? 0 : axis + 1, 0, {1});
    else if (how == 1 && shape.size() < 5 && floor_mod(shape[axis], 2) == 0)
      shape = spliced(shape, axis, 1, {2, floor_div(shape[axis], 2)});
    else if (how == 2)
      shape = reorder(shape, r.permutation(std::ssize(shape)));
    else if (axis > 0)
      shape = spliced(shape, axis - 1, 2, {shape[axis - 1] * shape[axis]});
  } while (r.one_in(3));
  return shape;
}

inline expr reshaped(random_source& r, const expr& x) {
  return x.apply(reshape_op{regrouped(r, x.shape())});
}

inline expr permuted(random_source& r, const expr& x) {
  return x.apply(permute_op{r.permutation(x.rank())});
}

inline expr expanded(random_source& r, const expr& x) {
  dimensions shape = x.shape();
  for (size_expr& size : shape)
    size = size == 1 && r.one_in(2) ? 2 : size;
  const expr once = x.apply(expand_op{shape});
  return r.one_in(3) && once.rank() < 5 ? once.expand(spliced(shape, 0, 0, {2})) : once;
}

inline slice_op window(random_source& r, const expr& x, std::int64_t axis) {
  const size_expr& size = x.size(axis);
  const std::int64_t start = r.one_in(2) ? 0 : r.below(size.range().low);
  const std::int64_t step = r.pick({1, 1, 1, 2});
  const size_expr length = r.one_in(3) ? 1 : ceil_div(size - start, step);
  if (r.one_in(5))
    return {axis, start + (length - 1) * step, length, -step};
  return {axis, start, length, step};
}

inline expr sliced(random_source& r, const expr& x) {
  const std::int64_t axis = r.below(x.rank());
  const expr once = x.apply(window(r, x, axis));
  return r.one_in(2) ? once : once.apply(window(r, once, axis));
}

inline expr updated(random_source& r, const expr& x) {
  const std::int64_t axis = r.below(x.rank());
  const slice_op where = window(r, x, axis);
  const expr part = r.one_in(3) ? x.apply(where) : x.apply(where).apply(unary::sin);
  const expr whole = x.apply(update_slice_op{axis, where.start, where.step}, part);
  if (r.one_in(3))
    return whole.apply(update_slice_op{axis, where.start, where.step},
                       -part.slice(axis, 0, r.one_in(2) ? 1 : part.size(axis)));
  return r.one_in(2) ? whole : whole.apply(r.one_in(3) ? window(r, x, axis) : where);
}

inline expr concatenated(random_source& r, const expr& x) {
  const std::int64_t axis = r.below(x.rank());
  const std::int64_t cut = r.below(x.size(axis).range().low);
  values parts{x.apply(slice_op{axis, 0, cut, 1}),
               x.apply(slice_op{axis, cut, x.size(axis) - cut, 1})};
  if (r.one_in(3))
    std::swap(parts[0], parts[1]);
  if (r.one_in(2))
    parts = {r.input(x.shape()), r.g.add(concat_op{axis}, parts)};
  const expr whole(r.g, r.g.add(concat_op{axis}, parts));
  return r.one_in(2) ? whole : whole.apply(window(r, whole, axis));
}

inline expr padded(random_source& r, const expr& x) {
  pad_op border{dimensions(x.rank()), dimensions(x.rank()),
                r.one_in(4) ? pad_mode::replicate : pad_mode::constant, r.pick({0.0, 0.0, 1.0})};
  const std::int64_t axis = r.one_in(2) ? x.rank() - 1 : r.below(x.rank());
  border.before[axis] = r.below(2);
  border.after[axis] = r.below(2);
  const expr once = x.apply(border);
  return r.one_in(3) ? padded(r, once) : once;
}

/// Writes through random views of a variable, and reads it before and after.
inline expr mutated(random_source& r, const expr& x) {
  const expr whole = x.apply(variable_op{});
  expr view = r.one_in(2) ? reshaped(r, whole) : whole;
  const expr before = view.apply(load_op{});
  for (std::int64_t count = r.below(4); count > 0; --count)
    view = r.pick({permuted, sliced, expanded})(r, view);
  view.apply(store_op{}, view.apply(load_op{}) + 1);
  return whole.apply(load_op{}) * before.reshape(x.shape());
}

} // namespace random_graphs
