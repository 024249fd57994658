// Writing and accumulating along one axis, at positions that a tensor gives.
#pragma once
#include <graft/pt2/aten/arithmetic.hpp>
#include <graft/pt2/aten/indexing.hpp>
#include <graft/pt2/aten/ordering.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Nothing stands for plain assignment.
inline std::optional<reduction> reduction_named(std::string_view name) {
  constexpr auto known =
      std::to_array<std::pair<std::string_view, reduction>>({{"add", reduction::sum},
                                                             {"sum", reduction::sum},
                                                             {"multiply", reduction::prod},
                                                             {"prod", reduction::prod},
                                                             {"mean", reduction::mean},
                                                             {"amax", reduction::max},
                                                             {"amin", reduction::min}});
  for (const auto& [word, kind] : known)
    if (word == name)
      return kind;
  if (!name.empty())
    fail("the reduction ", name, " is not supported");
  return std::nullopt;
}

/// `indices` and `source` have one shape, which is that of `x` on the other axes. Unless
/// `with_self`, an element that is written to does not count itself.
inline expr scatter(expr x, std::int64_t axis, expr indices, expr source,
                    std::optional<reduction> kind, bool with_self = true) {
  if (kind == reduction::mean) {
    const expr total = scatter(x, axis, indices, source, reduction::sum, with_self);
    const expr count =
        scatter(full_like(x, 1), axis, indices, full_like(source, 1), reduction::sum, with_self);
    return total.apply(is_floating(x.element()) ? binary::div : binary::floor_divide, count);
  }
  if (kind && !with_self) {
    const bool extreme = kind == reduction::max || kind == reduction::min;
    x = x.apply(scatter_op{axis, {}}, indices,
                extreme ? source : full_like(source, kind == reduction::prod ? 1 : 0));
  }
  return x.apply(scatter_op{axis, kind}, indices, source);
}

inline std::optional<reduction> combination(call& c) {
  return c.name().ends_with("_add") ? reduction::sum : reduction_named(c.text("reduce", ""));
}

/// The indices may cover only a corner of `x`, and of the source.
inline exprs scatter_elements(call& c, expr x, std::int64_t axis) {
  const expr indices = with_rank(c.tensor("index"), 1);
  const expr updates = c.any(c.has("src") ? "src" : "value").as(x.element());
  const std::optional<reduction> kind = combination(c);
  const bool with_self = c.flag("include_self", true);
  if (product(indices.shape()) == 0)
    return {x};
  const expr source =
      updates.rank() == 0 ? updates.expand(indices.shape()) : leading_part(updates, indices);
  const expr corner = leading_part(x, indices, axis);
  const expr result = scatter(corner, axis, indices, source, kind, with_self);
  if (corner.id() == x.id())
    return {result};
  return {put(x, leading_part(positions_in(x), indices, axis), result)};
}

/// Whole slices go to the positions in a list.
inline exprs scatter_slices(call& c, expr x, std::int64_t axis) {
  const bool fills = c.has("value");
  const expr listed = flat(c.tensor("index"));
  const dimensions shape = replaced(x.shape(), axis, listed.size(0));
  const expr indices = (fills ? wrap_indices(listed, x.size(axis)) : listed).along(axis, x.rank());
  const expr source =
      apply_factor(c, c.any(fills ? "value" : "source"), "alpha", x.element()).as(x.element());
  return {scatter(x, axis, indices.expand(shape), source.expand(shape), combination(c),
                  c.flag("include_self", true))};
}

/// `embedding_bag` counts a negative row from the end. To the operators behind it, that is none.
inline std::optional<size_expr> padding_row(call& c) {
  const std::int64_t row = c.integer("padding_idx", -1);
  if (row >= 0)
    return row;
  const bool wraps = c.name() == "embedding_bag" && c.has("padding_idx");
  return wraps ? std::optional(c.self().size(0) + row) : std::nullopt;
}

/// Rows that belong to no bag go to a spare one at the end.
inline expr embedding_bag(call& c) {
  constexpr std::array modes{reduction::sum, reduction::mean, reduction::max};
  c.ignore({"include_last_offset"});
  const reduction kind = modes[numbered_mode(c, "mode", std::ssize(modes), 0)];
  const expr indices = c.tensor("indices").cast(dtype::int64);
  expr rows = c.self().take(0, indices).cast(opmath_type(c.self().element()));
  if (c.has("per_sample_weights"))
    rows = rows * wide(c, "per_sample_weights").unsqueeze(1);
  const size_expr bags = c.result().size(0);
  const expr offsets = c.tensor("offsets").cast(dtype::int32);
  const expr own = coordinate(indices, 0).cast(dtype::int32);
  expr bag = (count_before(offsets, own, true) - 1).cast(dtype::int64);
  if (const std::optional<size_expr> padding = padding_row(c))
    bag = equals(indices, number(c.graph(), *padding)).choose(number(c.graph(), bags), bag);
  const auto by_bag = [&](expr terms, reduction step) {
    const expr zeros = terms.scalar(0).expand({bags + 1, terms.size(1)});
    const expr where = bag.unsqueeze(1).expand(terms.shape());
    return scatter(zeros, 0, where, terms, step, step == reduction::sum).slice(0, 0, bags);
  };
  expr result = by_bag(rows, kind == reduction::max ? kind : reduction::sum);
  if (kind == reduction::mean) {
    const expr ones = rows.scalar(1).expand({rows.size(0), 1});
    result = result / by_bag(ones, reduction::sum).clamp(1, infinity);
  }
  return result.cast(c.self().element());
}

inline void add_scattering(spelling_table& t) {
  t.add("scatter scatter_add scatter_reduce", along_axis(scatter_elements));
  t.add("index_copy index_add index_fill index_reduce", along_axis(scatter_slices));
  t.add("embedding_bag _embedding_bag _embedding_bag_forward_only", embedding_bag);
}

}
