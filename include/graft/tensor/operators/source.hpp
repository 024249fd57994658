// Operators without operands.
#pragma once
#include <graft/tensor/ranges.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// Results of up to this many elements are computed at once, and may come from a broadcast.
inline constexpr std::int64_t small_constant = 1024;

/// Weights are not read: those of 8 bits have the range of their dtype, and floats none.
inline integer_range range_of(const lazy_array& data) {
  if (is_floating(data.element()))
    return data.size() == 1 ? range_of(data.get().item<double>()) : std::nullopt;
  if (size_of(data.element()) == 1 && data.size() > small_constant)
    return std::nullopt;
  const int_list numbers = data.get().to_vector<std::int64_t>();
  const auto [least, most] = std::ranges::minmax_element(numbers);
  return numbers.empty() ? size_range{0, 0}
                         : size_range{std::max(*least, -size_range::unbounded), *most};
}

} // namespace detail

/// A tensor that is known at compile time, such as a weight. Patterns match it with `constant(c)`.
struct constant_op {
  static constexpr op_signature signature{.name = "constant", .pure = true};
  using traits = list<constant_like, interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(constant_op, (lazy_array, data));

  tensor_type infer() const { return data.type(); }
  array evaluate() const { return data.get(); }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query&) const {
    return detail::range_of(data);
  }
};

/// The int64 numbers 0, 1, ..., length - 1.
struct iota_op {
  static constexpr op_signature signature{.name = "iota", .pure = true};
  using traits = list<interfaces::precision, interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(iota_op, (size_expr, length));

  tensor_type infer() const {
    check_shape({length});
    return {dtype::int64, {length}};
  }
  array evaluate(tensor_evaluation& run) const { return array::iota({actual(run, length)}); }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query&) const {
    return detail::range_of_positions(length);
  }
};

/// A size as an int64 tensor of rank 0.
struct sym_size_op {
  static constexpr op_signature signature{.name = "sym_size", .pure = true};
  using traits = list<interfaces::range>;
  BOOST_HANA_DEFINE_STRUCT(sym_size_op, (size_expr, size));

  static tensor_type infer() { return {dtype::int64, {}}; }
  array evaluate(tensor_evaluation& run) const {
    return array::scalar(dtype::int64, actual(run, size));
  }
  interfaces::integer_range implement(interfaces::range, const interfaces::range_query&) const {
    return size.range();
  }
};

/// This header's operators, for a `registry`.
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

// A constant is matched by the engine's `constant`.
namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<iota_op> iota;
inline constexpr op<sym_size_op> sym_size;
/// @}
} // namespace words::inline objects

}
