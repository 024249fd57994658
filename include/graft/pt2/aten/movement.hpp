// Operators that join, repeat and rearrange tensors into new memory.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The list in the first argument, converted to the result's dtype.
inline exprs parts_of(call& c) {
  exprs parts = c.tensors(0);
  for (expr& part : parts)
    part = part.cast(c.result().element);
  return parts;
}

/// A tensor of shape [0] may stand among tensors of any rank.
inline expr concatenate(call& c) {
  exprs parts = parts_of(c);
  const std::int64_t rank = c.result().rank();
  std::erase_if(parts, [&](expr part) { return rank != 1 && part.shape() == dimensions{0}; });
  return make_concat(parts, wrap_axis(c.integer("dim", 0), rank));
}

inline expr stack(exprs parts, std::int64_t axis) {
  for (expr& part : parts)
    part = part.unsqueeze(axis);
  return make_concat(parts, axis);
}

/// NumPy's stacks. A part that lacks axes gets them in front, but for a last one to join along.
inline expr stack_along(call& c, std::int64_t axis) {
  const std::int64_t rank = c.result().rank();
  exprs parts = parts_of(c);
  for (expr& part : parts)
    part = with_rank(part.rank() < rank && axis > 0 ? part.unsqueeze(part.rank()) : part, rank);
  return make_concat(parts, std::min(axis, rank - 1));
}

/// Repeats one axis as a whole or, if `each`, element by element.
inline expr repeat_axis(expr x, std::int64_t axis, const size_expr& count, bool each) {
  if (count == 1 || x.size(axis) == 1)
    return x.expand(replaced(x.shape(), axis, x.size(axis) * count));
  const std::int64_t added = each ? axis + 1 : axis;
  const expr spread = x.unsqueeze(added);
  return spread.expand(replaced(spread.shape(), added, count)).flatten(axis, axis + 1);
}

inline expr repeat(call& c) {
  const dimensions counts = c.sizes(1);
  expr x = with_rank(c.self(), std::ssize(counts));
  for (std::int64_t i = 0; i < std::ssize(counts); ++i)
    x = repeat_axis(x, x.rank() - std::ssize(counts) + i, counts[i], false);
  return x;
}

/// For counts (2, 0, 1), the positions (0, 0, 2). There are `total` of them.
inline expr repeated_positions(expr counts, const size_expr& total) {
  const expr ends = counts.cast(dtype::int64).apply(scan_op{reduction::sum, 0});
  const expr passed = ends <= make_iota(counts.graph(), total).unsqueeze(1);
  return passed.cast(dtype::int64).reduce(reduction::sum, {1});
}

inline expr repeat_each(call& c) {
  c.ignore({"output_size"});
  if (!c.has("self"))
    return repeated_positions(c.self(), c.result().size(0)).cast(c.result().element);
  const expr x = c.has("dim") ? with_rank(c.self(), 1) : flat(c.self());
  const std::int64_t axis = axis_of(c, x);
  if (!c.holds<operand>("repeats"))
    return repeat_axis(x, axis, c.size("repeats"), true);
  return x.take(
      axis, repeated_positions(c.tensor("repeats").expand({x.size(axis)}), c.result().size(axis)));
}

inline expr flip(expr x, const int_list& axes) {
  for (const std::int64_t axis : wrap_axes(axes, x.rank()))
    x = x.rank() == 0 ? x : x.flip(axis);
  return x;
}

inline expr rotate(call& c) {
  const int_list axes = wrap_axes(c.integers("dims", {0, 1}), c.self().rank());
  expr x = c.self();
  for (std::int64_t turns = floor_remainder(c.integer("k", 1), 4); turns > 0; --turns)
    x = x.flip(axes.back()).transpose(axes.front(), axes.back());
  return x;
}

inline expr roll(call& c) {
  const dimensions shifts = c.sizes("shifts");
  const int_list axes = c.integers("dims", {});
  expr x = axes.empty() ? flat(c.self()) : c.self();
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    const std::int64_t axis = i < axes.size() ? wrap_axis(axes[i], x.rank()) : 0;
    const size_expr tail = x.size(axis) == 0 ? 0 : floor_mod(shifts[i], x.size(axis));
    const size_expr head = x.size(axis) - tail;
    x = tail == 0 ? x : make_concat({x.slice(axis, head, tail), x.slice(axis, 0, head)}, axis);
  }
  return x.reshape(c.self().shape());
}

/// [..., C * r * r, H, W] → [..., C, H * r, W * r]
inline expr pixel_shuffle(call& c) {
  const expr x = c.self();
  const size_expr r = c.size(1);
  const size_expr images = floor_div(product(sizes(x, 0, x.rank() - 2)), r * r);
  return x.reshape({images, r, r, size(x, -2), size(x, -1)})
      .permute({0, 3, 1, 4, 2})
      .reshape(c.result().shape);
}

inline expr pixel_unshuffle(call& c) {
  const expr x = c.self();
  const size_expr r = c.size(1);
  const size_expr images = product(sizes(x, 0, x.rank() - 2));
  return x.reshape({images, floor_div(size(x, -2), r), r, floor_div(size(x, -1), r), r})
      .permute({0, 2, 4, 1, 3})
      .reshape(c.result().shape);
}

inline expr triangle(call& c) {
  const expr x = c.self();
  const expr edge = make_iota(c.graph(), size(x, -2)).unsqueeze(1) + c.any("diagonal", 0).value;
  const expr column = make_iota(c.graph(), size(x, -1));
  return (c.name() == "tril" ? column <= edge : column >= edge).choose(x, 0);
}

/// The last axis of `x` becomes the diagonal of two last axes.
inline expr on_diagonal(expr x, std::int64_t offset) {
  const std::int64_t last = x.rank() - 1;
  const std::int64_t below = std::max<std::int64_t>(checked_multiply(offset, -1), 0);
  const expr line = x.pad(last, std::max<std::int64_t>(offset, 0), below);
  const expr index = make_iota(x.graph(), line.size(last));
  const expr chosen = equals(index.unsqueeze(1) + number(x.graph(), offset), index);
  return chosen.choose(line.unsqueeze(last), 0);
}

inline expr embed_diagonal(call& c) {
  const expr square = on_diagonal(c.self(), c.integer("offset", 0));
  const std::int64_t rows = axis_of(c, square, -2, "dim1");
  const std::int64_t columns = axis_of(c, square, -1, "dim2");
  const std::int64_t last = square.rank() - 1;
  return (rows < columns ? square : square.transpose(last - 1, last))
      .move_axis(last - 1, std::min(rows, columns))
      .move_axis(last, std::max(rows, columns));
}

inline expr block_diagonal(call& c) {
  exprs blocks = parts_of(c);
  size_expr left;
  for (expr& block : blocks) {
    const size_expr width = with_rank(block, 2).size(1);
    block = with_rank(block, 2).pad(1, left, c.result().size(1) - left - width);
    left += width;
  }
  return make_concat(blocks, 0);
}

/// One row for each choice of an element from every vector.
inline expr cartesian_product(call& c) {
  exprs columns = parts_of(c);
  dimensions grid;
  for (const expr column : columns)
    grid.push_back(column.size(0));
  for (std::int64_t i = 0; i < std::ssize(columns); ++i)
    columns[i] = flat(columns[i].along(i, std::ssize(grid)).expand(grid));
  return stack(columns, 1).reshape(c.result().shape);
}

inline expr pad_sequences(call& c) {
  const std::int64_t batch_axis = c.flag("batch_first") ? 0 : 1;
  const bool pads_left = c.mode("padding_side", {"right", "left"}) == "left";
  exprs sequences = parts_of(c);
  for (expr& sequence : sequences) {
    const size_expr lacking = c.result().size(1 - batch_axis) - sequence.size(0);
    sequence = sequence.pad(0, pads_left ? lacking : 0, pads_left ? 0 : lacking,
                            c.real("padding_value", 0));
  }
  return stack(sequences, batch_axis);
}

/// Each choice of `r` positions in ascending order, as a row.
inline expr combinations(call& c) {
  c.ignore({"r"});
  const std::int64_t count = c.self().size(0).fixed();
  const std::int64_t step = c.flag("with_replacement") ? 0 : 1;
  const int_list shape = fixed_shape(c.result().shape);
  if (c.result().count() == 0 || shape.size() != 2)
    return make_full(c.graph(), c.result(), 0);
  const auto list_choices = [=] {
    int_list all, choice{-1};
    while (!choice.empty() && std::ssize(all) < shape[0] * shape[1])
      if (++choice.back() + step * (shape[1] - std::ssize(choice)) >= count)
        choice.pop_back();
      else if (std::ssize(choice) < shape[1])
        choice.push_back(choice.back() + step - 1);
      else
        all.insert(all.end(), choice.begin(), choice.end());
    return array::of(shape, all);
  };
  return c.self().take(
      0, make_constant(c.graph(), lazy_array::deferred(dtype::int64, shape, list_choices)));
}

inline void add_movement(spelling_table& t) {
  t.add("cat concat concatenate", concatenate);
  t.add("stack", [](call& c) {
    return stack(parts_of(c), wrap_axis(c.integer("dim", 0), c.result().rank()));
  });
  t.add("vstack row_stack", [](call& c) { return stack_along(c, 0); });
  t.add("hstack column_stack", [](call& c) { return stack_along(c, 1); });
  t.add("dstack", [](call& c) { return stack_along(c, 2); });
  t.add("block_diag", block_diagonal);
  t.add("cartesian_prod", cartesian_product, sharing::if_rearranged);
  t.add("combinations", combinations);
  t.add("pad_sequence", pad_sequences);
  t.add("repeat tile", repeat);
  t.add("repeat_interleave", repeat_each);

  t.add("flip", [](call& c) { return flip(c.self(), c.integers("dims")); });
  t.add("flipud", [](call& c) { return flip(c.self(), {0}); });
  t.add("fliplr", [](call& c) { return flip(c.self(), {1}); });
  t.add("rot90", rotate);
  t.add("roll", roll);
  t.add("pixel_shuffle", pixel_shuffle);
  t.add("pixel_unshuffle", pixel_unshuffle);
  t.add("channel_shuffle native_channel_shuffle", [](call& c) {
    const size_expr groups = c.size("groups");
    return unflatten(c.self(), 1, {groups, floor_div(c.self().size(1), groups)})
        .transpose(1, 2)
        .flatten(1, 2);
  });

  t.add("tril triu", triangle);
  t.add("diag_embed", embed_diagonal);
  t.add("diagflat", [](call& c) { return on_diagonal(flat(c.self()), c.integer("offset", 0)); });
  t.add("diag", [](call& c) {
    const std::int64_t offset = c.integer("diagonal", 0);
    return c.self().rank() == 1 ? on_diagonal(c.self(), offset) : diagonal(c.self(), 0, 1, offset);
  });
}

}
