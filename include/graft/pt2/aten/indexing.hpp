// Reading and writing through tensors of indices, as in `x[i, :, j]`.
#pragma once
#include <graft/pt2/aten/masks.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Several indices as one, into the indexed axes merged into one. That axis stays in place if the
/// indexed axes are neighbors, and otherwise comes first, as does the result's.
struct merged_index {
  int_list order;
  std::int64_t axis = 0;
  std::int64_t count = 0;
  expr positions{};

  merged_index(expr x, const exprs& indices) : order(axis_range(0, x.rank())) {
    int_list indexed;
    for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
      if (!indices[i].is_present())
        continue;
      const expr wrapped = wrap_indices(indices[i], x.size(i));
      if (positions.is_present()) {
        const expr starts = positions * number(x.graph(), x.size(i));
        positions = starts + checked_indices(wrapped, x.size(i));
      } else {
        positions = wrapped;
      }
      indexed.push_back(i);
    }
    if (indexed.empty())
      fail("it has no index");
    count = std::ssize(indexed);
    axis = indexed.back() - indexed.front() + 1 == count ? indexed.front() : 0;
    std::erase_if(order, [&](std::int64_t i) {
      return std::binary_search(indexed.begin(), indexed.end(), i);
    });
    order.insert(order.begin() + axis, indexed.begin(), indexed.end());
  }

  expr merge(expr x) const { return x.permute(order).flatten(axis, axis + count - 1); }
  expr restore(expr merged, const dimensions& shape) const {
    return merged.reshape(reorder(shape, order)).permute(inverse_permutation(order));
  }
};

/// The axis at which the only index starts, if that is a mask.
inline std::optional<std::int64_t> lone_mask(const exprs& indices) {
  const auto mask = std::find_if(indices.begin(), indices.end(), is_mask);
  const bool alone =
      std::count_if(indices.begin(), indices.end(), std::mem_fn(&expr::is_present)) == 1;
  return alone && mask != indices.end() ? std::optional(mask - indices.begin()) : std::nullopt;
}

/// Each mask makes way for an index on each of its axes.
inline exprs without_masks(call& c, const exprs& indices) {
  exprs all;
  for (const expr index : indices) {
    if (is_mask(index) && index.rank() == 0)
      fail("a mask of rank 0 beside other indices is not supported");
    const exprs parts =
        is_mask(index) ? coordinates_of(set_positions(c, index), index.shape()) : exprs{index};
    all.insert(all.end(), parts.begin(), parts.end());
  }
  return all;
}

/// x[..., mask, ...], where the mask starts at `axis`.
inline expr select_under_mask(call& c, expr x, std::int64_t axis, expr mask) {
  const expr candidates =
      mask.rank() == 0 ? x.unsqueeze(axis) : x.flatten(axis, axis + mask.rank() - 1);
  common_size(candidates.size(axis), mask.type().count(), "the sizes of the mask and the tensor");
  return candidates.take(axis, set_positions(c, mask, c.result().size(axis)));
}

inline expr index(call& c) {
  const exprs indices = c.tensors("indices");
  if (const auto axis = lone_mask(indices))
    return select_under_mask(c, c.self(), *axis, indices[*axis]);
  const merged_index merged(c.self(), without_masks(c, indices));
  return merged.merge(c.self()).take(merged.axis, merged.positions);
}

inline expr index_put(call& c) {
  c.ignore({"unsafe"});
  const expr x = c.self();
  const exprs indices = c.tensors("indices");
  const expr contents = c.any("values").as(x.element());
  const bool accumulate = c.flag("accumulate");
  if (const auto axis = lone_mask(indices))
    return put_under_mask(x, *axis, indices[*axis], contents, accumulate);

  const merged_index merged(x, without_masks(c, indices));
  const expr target = merged.merge(x);
  const std::int64_t axis = merged.axis;
  const dimensions picked = target.take(axis, merged.positions).shape();
  const dimensions shape = replaced(target.shape(), axis, product(merged.positions.shape()));
  const expr source = to_rank(contents, std::ssize(picked)).expand(picked).reshape(shape);
  const expr where = flat(merged.positions).along(axis, target.rank()).expand(shape);
  const auto combine = accumulate ? std::optional(reduction::sum) : std::nullopt;
  return merged.restore(target.apply(scatter_op{axis, combine}, where, source), x.shape());
}

inline expr masked_scatter(call& c) {
  const dimensions shape = c.result().shape;
  const expr mask = c.tensor("mask").expand(shape);
  return put_under_mask(c.self().expand(shape), 0, mask, flat(c.tensor("source")), false);
}

/// The part of `x` that has the sizes of `like`, apart from the axis `except`.
inline expr leading_part(expr x, expr like, std::int64_t except = -1) {
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    x = axis == except ? x : x.slice(axis, 0, like.size(axis));
  return x;
}

inline exprs gather(call& c, expr x, std::int64_t axis) {
  const expr indices = with_rank(c.tensor("index"), 1);
  if (product(indices.shape()) == 0)
    return {x.scalar(0).expand(indices.shape())};
  return {leading_part(x, indices, axis).apply(gather_op{axis}, indices)};
}

inline expr take_along(call& c) {
  const expr x = c.has("dim") ? c.self() : flat(c.self());
  const expr indices = c.has("dim") ? c.tensor("indices") : flat(c.tensor("indices"));
  const std::int64_t axis = axis_of(c, x);
  const expr wrapped = wrap_indices(indices, x.size(axis));
  const dimensions shape = broadcast_shapes(replaced(x.shape(), axis, 1), indices.shape());
  return x.expand(replaced(shape, axis, x.size(axis)))
      .apply(gather_op{axis}, wrapped.expand(shape));
}

inline void add_indexing(spelling_table& t) {
  t.add("index _unsafe_index", index);
  t.add("index_put _unsafe_index_put _index_put_impl", index_put);
  t.add("masked_scatter", masked_scatter);
  t.add("embedding", [](call& c) {
    c.ignore({"padding_idx"});
    return c.self().take(0, c.tensor("indices"));
  });
  t.add("index_select", along_axis([](call& c, expr x, std::int64_t axis) {
          return exprs{x.take(axis, flat(c.tensor("index")))};
        }));
  t.add("gather", along_axis(gather));
  t.add("take_along_dim", take_along);
  t.add("take", [](call& c) {
    return flat(c.self()).take(0, wrap_indices(c.tensor("index"), product(c.self().shape())));
  });
  t.add("put", [](call& c) {
    const expr where = flat(wrap_indices(c.tensor("index"), product(c.self().shape())));
    return put(c.self(), where, flat(c.tensor("source")),
               c.flag("accumulate") ? std::optional(reduction::sum) : std::nullopt);
  });
}

}
