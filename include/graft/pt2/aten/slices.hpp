// Views of a part of a tensor, and their twins that replace that part.
#pragma once
#include <graft/pt2/aten/selections.hpp>
#include <graft/pt2/aten/views.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// A negative position counts from the end.
inline size_expr wrap_position(const size_expr& position, const size_expr& length) {
  return provably(position >= 0) ? position : position + length * indicator(position < 0);
}

/// An end of a Python slice, which may lie anywhere.
inline size_expr slice_bound(const size_expr& bound, const size_expr& length) {
  if (bound.range().high <= -length.range().high) // Adding the length might overflow.
    return 0;
  const size_expr wrapped = wrap_position(bound, length);
  return provably(bound < 0) ? max_size(wrapped, 0) : min_size(max_size(wrapped, 0), length);
}

/// Evenly spaced positions on one axis. They start at `start`, or where `found` says at run time.
struct stretch {
  std::int64_t axis = 0;
  size_expr length = 1;
  std::int64_t step = 1;
  size_expr start{};
  expr found{};

  expr positions() const { return found + steps(found.graph(), length, step); }

  expr of(expr x) const {
    return found.is_present() ? x.take(axis, positions()) : x.slice(axis, start, length, step);
  }

  expr replace(expr x, expr part) const {
    part = part.cast(x.element()).expand(replaced(x.shape(), axis, length));
    if (!found.is_present())
      return x.apply(update_slice_op{axis, start, step}, part);
    return x.apply(scatter_op{axis, {}}, positions().along(axis, x.rank()).expand(part.shape()),
                   part);
  }
};

/// From `dim` and the position in the argument `k`.
inline stretch starting_at(call& c, call::key k, const size_expr& length) {
  stretch part{axis_of(c, c.self()), length};
  const size_expr axis_size = c.self().size(part.axis);
  if (c.holds<operand>(k))
    part.found = wrap_indices(c.tensor(k), axis_size);
  else
    part.start = wrap_position(c.size(k), axis_size);
  return part;
}

/// How long a slice is, one of whose ends only a run tells.
inline size_expr counted_length(call& c, const stretch& part, const size_expr& axis_size) {
  const expr start = part.found.is_present() ? part.found : number(c.graph(), part.start);
  expr end = number(c.graph(), axis_size);
  if (c.holds<operand>("end"))
    end = wrap_indices(c.tensor("end"), axis_size).apply(binary::minimum, end);
  else if (c.has("end"))
    end = number(c.graph(), slice_bound(c.size("end"), axis_size));
  const expr count = (end - start).clamp(0, infinity) + (part.step - 1);
  return size_from(c, count.apply(binary::floor_divide, part.step), ceil_div(axis_size, part.step),
                   part.length);
}

/// From `dim`, `start`, `end` and `step`. The archive says that the slice has the type `declared`.
inline stretch python_slice(call& c, const tensor_type& declared) {
  stretch part{axis_of(c, c.self())};
  const size_expr axis_size = c.self().size(part.axis);
  part.length = declared.size(part.axis);
  part.step = c.integer("step", 1);
  if (part.step < 1)
    fail("the step must be positive, but is ", part.step);
  if (c.holds<operand>("start"))
    part.found = wrap_indices(c.tensor("start"), axis_size).clamp(0, infinity);
  else
    part.start = slice_bound(c.size("start", 0), axis_size);
  if (!part.found.is_present() && !c.holds<operand>("end")) {
    const size_expr end = c.has("end") ? slice_bound(c.size("end"), axis_size) : axis_size;
    part.length =
        c.symbols().simplest(ceil_div(max_size(end - part.start, 0), part.step), part.length);
  } else if (size_table::is_unbounded(part.length)) {
    part.length = counted_length(c, part, axis_size);
  }
  c.ignore({"end"});
  return part;
}

/// Pieces that follow each other, with the lengths that the archive gives them.
inline exprs pieces(call& c, std::int64_t axis) {
  const expr x = c.self();
  c.ignore({1});
  exprs all;
  size_expr start = 0;
  for (const tensor_type& piece : c.results()) {
    all.push_back(x.slice(axis, start, piece.size(axis)));
    start += piece.size(axis);
  }
  if (!c.symbols().agree(start, x.size(axis)))
    fail("pieces that overlap are not supported");
  return all;
}

inline exprs unbind(call& c) {
  const std::int64_t axis = axis_of(c, c.self());
  exprs all;
  while (all.size() < c.results().size())
    all.push_back(c.self().at(axis, all.size()));
  return all;
}

inline expr diagonal_of(call& c, expr x) {
  const bool last_two = c.name() == "linalg_diagonal";
  return diagonal(x, axis_of(c, x, last_two ? -2 : 0, "dim1"),
                  axis_of(c, x, last_two ? -1 : 1, "dim2"), c.integer("offset", 0));
}

/// The order of the axes in memory, outermost first, if the elements leave no gap and none repeats.
inline std::optional<int_list> dense_order(const dimensions& shape, const dimensions& strides) {
  if (shape.size() != strides.size())
    fail("sizes and strides differ in number");
  check_shape(shape);
  for (const size_expr& stride : strides)
    if (provably(stride < 0))
      fail("the stride ", stride, " is negative");
  int_list order = axis_range(0, std::ssize(shape));
  size_expr expected = 1;
  for (auto place = order.rbegin(); place != order.rend(); ++place) {
    const auto next = std::find_if(place, order.rend(), [&](std::int64_t axis) {
      return shape[axis] == 1 || strides[axis] == expected;
    });
    if (next == order.rend())
      return std::nullopt;
    std::rotate(place, next, next + 1);
    expected *= shape[*place];
  }
  return order;
}

/// Where PyTorch held the elements of the first argument: its strides, and its offset.
inline std::pair<dimensions, size_expr> own_layout(const call& c) {
  const std::optional<json> meta = c.has(0) ? c.arguments().front().meta : std::nullopt;
  if (!meta)
    fail("its first argument must be a tensor");
  dimensions strides;
  for (const json stride : (*meta)["strides"])
    strides.push_back(c.symbols().size(stride));
  return {strides, c.symbols().size((*meta)["storage_offset"])};
}

/// What `as_strided` picks from `x`, which stands for the first argument. Strides refer to the
/// memory of that argument as PyTorch had it.
inline expr strided(call& c, expr x) {
  const auto [own_strides, own_offset] = own_layout(c);
  const dimensions shape = c.sizes("size");
  const dimensions strides = c.sizes("stride");
  const size_expr offset = c.size("storage_offset", own_offset) - own_offset;
  size_expr last = offset;
  const std::optional<int_list> order = dense_order(shape, strides);
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    last += (shape[axis] - 1) * strides[axis];
  const std::optional<int_list> own_order = dense_order(x.shape(), own_strides);
  if (!own_order || provably(offset < 0) ||
      (product(shape) != 0 && provably(last >= product(x.shape()))))
    fail("it may reach elements of the storage that are not its argument's");
  const expr memory = flat(x.permute(*own_order));
  if (order)
    return memory.slice(0, offset, product(shape))
        .reshape(reorder(shape, *order))
        .permute(inverse_permutation(*order));
  expr where = number(x.graph(), offset);
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis)
    where = where + steps(x.graph(), shape[axis], strides[axis]).along(axis, std::ssize(shape));
  return memory.take(0, where);
}

inline converter views(exprs (*read)(call&)) { return {read, sharing::always}; }

inline void add_slices(spelling_table& t) {
  t.add("slice", view([](call& c) { return python_slice(c, c.result()).of(c.self()); }));
  t.add("slice_scatter", [](call& c) {
    return python_slice(c, c.tensor("src").type()).replace(c.self(), c.tensor("src"));
  });
  t.add("narrow",
        view([](call& c) { return starting_at(c, "start", c.size("length")).of(c.self()); }));
  t.add("select", view([](call& c) {
          const stretch part = starting_at(c, "index", 1);
          return part.found.is_present() ? c.self().take(part.axis, part.found)
                                         : c.self().at(part.axis, part.start);
        }));
  t.add("select_scatter", [](call& c) {
    const stretch part = starting_at(c, "index", 1);
    return part.replace(c.self(),
                        with_rank(c.tensor("src"), c.self().rank() - 1).unsqueeze(part.axis));
  });

  t.add(
      "split split_with_sizes unsafe_split unsafe_split_with_sizes chunk unsafe_chunk tensor_split",
      views([](call& c) { return pieces(c, axis_of(c, c.self())); }));
  t.add("vsplit", views([](call& c) { return pieces(c, 0); }));
  t.add("hsplit", views([](call& c) { return pieces(c, c.self().rank() > 1 ? 1 : 0); }));
  t.add("dsplit", views([](call& c) { return pieces(c, 2); }));
  t.add("unbind", views(unbind));

  t.add("unfold", view([](call& c) {
          const expr x = with_rank(c.self(), 1);
          const std::int64_t axis = axis_of(c, x, 0, "dimension");
          const expr all =
              windows(x, axis, c.size("size"), c.size("step")).move_axis(axis + 1, x.rank());
          return c.self().rank() == 0 ? all.at(0, 0) : all;
        }));
  t.add("diagonal linalg_diagonal", view([](call& c) { return diagonal_of(c, c.self()); }));
  t.add("diagonal_scatter", [](call& c) {
    return put(c.self(), diagonal_of(c, positions_in(c.self())),
               c.any("src").as(c.self().element()));
  });
  t.add("as_strided", view([](call& c) { return strided(c, c.self()); }));
  t.add("as_strided_scatter", [](call& c) {
    return put(c.self(), strided(c, positions_in(c.self())), c.any("src").as(c.self().element()));
  });
}

}
