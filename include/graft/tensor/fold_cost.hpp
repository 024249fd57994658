// Whether folding an operator is worth its time and memory. Counts are doubles, so none overflows.
#pragma once
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor::detail {

/// Kernels also loop over the other axes of an empty tensor. A symbolic size is never folded.
inline double extent_of(const size_expr& size) {
  return static_cast<double>(std::max<std::int64_t>(size.known().value_or(1), 1));
}

inline double extent_of(const tensor_type& type) {
  double count = 1;
  for (const size_expr& size : type.shape)
    count *= extent_of(size);
  return count;
}

/// Without those that a stride of 0 repeats.
inline double stored_elements(const lazy_array& data) {
  const array* held = data.at_hand();
  auto count = static_cast<double>(data.size());
  for (std::int64_t axis = 0; held != nullptr && count > 0 && axis < held->rank(); ++axis)
    if (held->strides()[axis] == 0)
      count /= static_cast<double>(held->size(axis));
  return count;
}

template <class Op> double padded_elements(const Op* op, const tensor_type& x) {
  if (op == nullptr)
    return 0;
  double count = extent_of(x.size(0)) * extent_of(x.size(1));
  for (std::int64_t i = 0; i < x.rank() - 2; ++i)
    count *= extent_of(x.size(2 + i)) + std::abs(static_cast<double>(op->pad_before[i])) +
             std::abs(static_cast<double>(op->pad_after[i]));
  return count;
}

/// What a kernel makes on the way, which may be far more than its operands and its result.
inline double scratch_elements(const tensor_graph& g, node_id n) {
  if (g.operand_count(n) == 0 || !g.operand(n, 0) || g.result_count(n) == 0)
    return 0;
  const tensor_type& x = g.type_of(g.operand(n, 0));
  const tensor_type& y = g.type_of({n, 0});
  if (g.is<attention_op>(n)) {
    const tensor_type& key = g.type_of(g.operand(n, 1));
    return extent_of(y) / extent_of(y.shape.back()) * extent_of(key.size(key.rank() - 2));
  }
  if (g.is<resize_op>(n)) {
    double count = 1;
    for (std::int64_t axis = 0; axis < x.rank(); ++axis)
      count *= std::max(extent_of(x.size(axis)), extent_of(y.size(axis)));
    return count;
  }
  return padded_elements(g.get_if<conv_op>(n), x) +
         padded_elements(g.get_if<conv_transpose_op>(n), y) +
         padded_elements(g.get_if<max_pool_op>(n), x) +
         padded_elements(g.get_if<avg_pool_op>(n), x) +
         padded_elements(g.get_if<max_pool_indices_op>(n), x);
}

/// `operands` are those that are present.
inline bool is_cheap_to_fold(const tensor_graph& g, node_id n,
                             std::span<const lazy_array> operands) {
  // Enough for a weight among three broadcasts of its size.
  constexpr double most_per_stored_element = 4;
  double stored = 0;
  double read = 0;
  for (const lazy_array& data : operands) {
    stored += stored_elements(data);
    read += extent_of(data.type());
  }
  double work = std::max(read, scratch_elements(g, n));
  for (const value v : g.results(n))
    work = std::max(work, extent_of(g.type_of(v)));
  return work <= limits::folded_elements &&
         (work <= limits::folded_broadcast || work <= most_per_stored_element * stored ||
          g.op(n).has<view_like>());
}

}
