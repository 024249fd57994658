// Operators whose results share the memory of their first argument, and only change its shape.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Replaces a -1 by the size that leaves `count` elements in all.
inline dimensions complete_shape(dimensions shape, const size_expr& count) {
  const auto open = std::find(shape.begin(), shape.end(), -1);
  if (open != shape.end()) {
    *open = 1;
    *open = floor_div(count, product(shape));
  }
  return shape;
}

inline expr reshape(call& c) {
  c.ignore({"stride"});
  const expr x = c.self();
  dimensions shape = complete_shape(c.sizes(1), product(x.shape()));
  for (std::size_t axis = 0; axis < std::min(shape.size(), c.result().shape.size()); ++axis)
    shape[axis] = c.symbols().simplest(shape[axis], c.result().shape[axis]);
  return x.reshape(shape);
}

inline expr flatten(call& c) {
  const expr x = with_rank(c.self(), 1);
  return x.flatten(axis_of(c, x, 0, "start_dim"), axis_of(c, x, -1, "end_dim"));
}

/// A dynamic axis stays, under the guard that its size is not 1.
inline expr squeeze(call& c) {
  const expr x = c.self();
  const int_list axes =
      c.has("dim") ? wrap_axes(c.integers("dim"), x.rank()) : axis_range(0, x.rank());
  dimensions shape;
  dimensions may_be_one;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const size_expr& length = x.size(axis);
    const bool is_named = std::count(axes.begin(), axes.end(), axis) > 0;
    if (is_named && length == 1)
      continue;
    shape.push_back(length);
    if (is_named && !provably_different(length, 1) && !size_table::is_unknown(length))
      may_be_one.push_back(length);
  }
  if (may_be_one.empty())
    return x.reshape(shape);
  const expr squeezed = x.apply(reshape_op{shape});
  for (const size_expr& length : may_be_one)
    c.symbols().keep({length, message(c.graph().origin_of(squeezed.id()))});
  return squeezed;
}

inline expr expand(call& c) {
  c.ignore({"implicit"});
  dimensions shape = c.sizes("size");
  const expr x = with_rank(c.self(), std::ssize(shape));
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis)
    shape[axis] = shape[axis] == -1 ? x.size(axis) : shape[axis];
  return x.expand(shape);
}

inline expr swap_axes(expr x, std::int64_t a, std::int64_t b) {
  return x.rank() == 0 ? x : x.transpose(wrap_axis(a, x.rank()), wrap_axis(b, x.rank()));
}

inline expr reverse_axes(call& c) {
  const int_list axes = axis_range(0, c.self().rank());
  return c.self().permute({axes.rbegin(), axes.rend()});
}

inline expr move_axes(call& c) {
  const expr x = c.self();
  const int_list from = wrap_axes(c.integers("source"), x.rank());
  const int_list to = wrap_axes(c.integers("destination"), x.rank());
  if (from.size() != to.size())
    fail("source and destination differ in length");
  int_list order = axis_range(0, x.rank());
  std::erase_if(order,
                [&](std::int64_t axis) { return std::count(from.begin(), from.end(), axis) > 0; });
  for (std::int64_t place = 0; place < x.rank(); ++place)
    if (const auto moved = std::find(to.begin(), to.end(), place); moved != to.end())
      order.insert(order.begin() + std::min(place, std::ssize(order)), from[moved - to.begin()]);
  return x.permute(order);
}

/// For operators that only add axes of size 1, to one tensor or to each of a list.
inline exprs to_declared_shapes(call& c) {
  exprs all = c.tensors(0);
  for (std::size_t i = 0; i < std::min(all.size(), c.results().size()); ++i)
    all[i] = all[i].reshape(c.results()[i].shape);
  return all;
}

inline exprs broadcast_all(call& c) {
  exprs all = c.tensors(0);
  for (expr& x : all)
    x = x.expand(c.result().shape);
  return all;
}

inline exprs mesh_grid(call& c) {
  exprs all = c.tensors(0);
  const bool cartesian = c.mode("indexing", {"ij", "xy"}) == "xy" && all.size() > 1;
  for (std::int64_t i = 0; i < std::ssize(all); ++i)
    all[i] = with_rank(all[i], 1)
                 .along(cartesian && i < 2 ? 1 - i : i, std::ssize(all))
                 .expand(c.result().shape);
  return all;
}

inline expr convert(call& c) {
  c.ignore({"copy", "other"});
  return c.self().cast(c.result().element);
}

inline converter view(expr (*read)(call&)) { return one_result(read, sharing::always); }
inline converter view_or_copy(expr (*read)(call&)) {
  return one_result(read, sharing::if_possible);
}

inline void add_views(spelling_table& t) {
  const auto same = [](call& c) { return c.self(); };
  t.add("alias detach lift_fresh positive real conj _conj conj_physical resolve_conj resolve_neg",
        view(same));
  t.add("contiguous", view_or_copy(same));
  t.add("clone", same);
  t.add("to type_as", view_or_copy(convert));
  t.add("_to_copy prims::convert_element_type", convert);
  t.add("view.dtype", view([](call& c) {
          const dtype element = c.result().element;
          return c.self().element() == element ? c.self() : c.self().apply(bitcast_op{element});
        }));

  t.add("view _unsafe_view _reshape_alias", view(reshape));
  t.add("reshape", view_or_copy(reshape));
  t.add("view_as reshape_as",
        view_or_copy([](call& c) { return c.self().reshape(c.tensor("other").shape()); }));
  t.add("flatten ravel", view_or_copy(flatten));
  t.add("unflatten", view([](call& c) {
          const std::int64_t axis = axis_of(c, c.self());
          return unflatten(c.self(), axis, complete_shape(c.sizes("sizes"), c.self().size(axis)));
        }));
  t.add("squeeze", view(squeeze));
  t.add("unsqueeze", view([](call& c) {
          return c.self().unsqueeze(wrap_axis(c.integer("dim"), c.self().rank() + 1));
        }));
  t.add("atleast_1d atleast_2d atleast_3d", to_declared_shapes, sharing::if_rearranged);
  t.add("permute", view([](call& c) {
          return c.self().permute(wrap_axes(c.integers("dims"), c.self().rank()));
        }));
  t.add("transpose swapaxes swapdims",
        view([](call& c) { return swap_axes(c.self(), c.integer(1), c.integer(2)); }));
  t.add("mT mH adjoint", view([](call& c) { return swap_axes(c.self(), -2, -1); }));
  t.add("t numpy_T matrix_H", view(reverse_axes));
  t.add("movedim moveaxis", view(move_axes));

  t.add("expand broadcast_to", view(expand));
  t.add("expand_as", view([](call& c) { return c.self().expand(c.tensor("other").shape()); }));
  t.add("broadcast_tensors", broadcast_all, sharing::if_rearranged);
  t.add("meshgrid", mesh_grid, sharing::if_rearranged);
}

}
