// Long sums as sums of short ones, whose rounding errors do not pile up.
#pragma once
#include <graft/tensor/expr.hpp>

namespace graft::inline v0::tensor::detail {

inline constexpr std::int64_t longest_block = 256;

/// `count` blocks of `length` hold all the terms of a sum, and maybe a few zeros.
struct blocks {
  size_expr count;
  size_expr length;
};

/// A dynamic number of terms is shared out evenly, so that a short sum gets no padding.
inline blocks blocks_of(const size_expr& terms, std::int64_t most_terms) {
  if (terms.is_static())
    for (std::int64_t length = longest_block; length >= longest_block / 4; --length)
      if (terms.fixed() % length == 0)
        return {terms.fixed() / length, length};
  const std::int64_t most =
      (std::min(terms.range().high, most_terms) + longest_block - 1) / longest_block;
  const size_expr count = min_size(max_size(ceil_div(terms, longest_block), 1), most);
  return {count, min_size(ceil_div(terms, count), longest_block)};
}

/// Reduces one axis in up to three stages, and keeps it. The stages of a mean have the shape of a
/// global pool. No tensor has more than `most_terms` elements.
inline expr in_stages(reduction kind, const expr& x, std::int64_t axis, std::int64_t most_terms) {
  const size_expr outer = product(std::span(x.shape()).first(axis));
  const size_expr inner = product(std::span(x.shape()).subspan(axis + 1));
  const auto reduced = [&](const expr& terms, const blocks& by) {
    const size_expr rows = outer * by.count;
    if (inner == 1)
      return terms.reshape({rows, by.length}).reduce(kind, {1}, true);
    return kind == reduction::mean
               ? terms.reshape({rows, 1, by.length, inner}).reduce(kind, {1, 2}, true)
               : terms.reshape({rows, by.length, inner}).reduce(kind, {1}, true);
  };
  expr rest = x;
  size_expr terms = x.size(axis);
  double dilution = 1;
  for (int stage = 0; stage < 2 && terms.range().high > longest_block; ++stage) {
    const blocks by = blocks_of(terms, most_terms);
    const size_expr padded = by.count * by.length;
    rest = reduced(rest.reshape({outer, terms, inner}).pad(1, 0, padded - terms), by);
    if (kind == reduction::mean)
      dilution *= static_cast<double>(padded.fixed()) / static_cast<double>(terms.fixed());
    terms = by.count;
  }
  rest = reduced(rest, {1, terms}).reshape(replaced(x.shape(), axis, 1));
  return dilution == 1 ? rest : rest * dilution;
}

}
