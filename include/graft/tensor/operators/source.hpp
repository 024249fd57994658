// Operators without operands.
#pragma once
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::tensor {

struct constant_op {
  static constexpr op_signature signature{.name = "constant", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(constant_op, (lazy_array, data));

  tensor_type infer() const { return data.type(); }
  array evaluate() const { return data.get(); }
};

/// The int64 numbers 0, 1, ..., length - 1.
struct iota_op {
  static constexpr op_signature signature{.name = "iota", .pure = true};
  BOOST_HANA_DEFINE_STRUCT(iota_op, (size_expr, length));

  tensor_type infer() const {
    check_shape({length});
    return {dtype::int64, {length}};
  }
  array evaluate(tensor_evaluation& run) const { return array::iota({actual(run, length)}); }
};

/// A size as an int64 tensor of rank 0.
struct sym_size_op {
  static constexpr op_signature signature{.name = "sym_size", .pure = true};
  BOOST_HANA_DEFINE_STRUCT(sym_size_op, (size_expr, size));

  static tensor_type infer() { return {dtype::int64, {}}; }
  array evaluate(tensor_evaluation& run) const {
    return array::scalar(dtype::int64, actual(run, size));
  }
};

using source_operators = list<constant_op, iota_op, sym_size_op>;

/// The data of a constant. Null for any other value, and for `none`.
inline const lazy_array* constant_of(const tensor_graph& g, value v) {
  const auto* op = g.get_if<constant_op>(v);
  return op != nullptr ? &op->data : nullptr;
}

/// The number in a constant of one element.
inline std::optional<double> scalar_of(const tensor_graph& g, value v) {
  const lazy_array* data = constant_of(g, v);
  return data != nullptr && data->size() == 1 ? std::optional(data->get().item<double>())
                                              : std::nullopt;
}

}
