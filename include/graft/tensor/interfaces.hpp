// What the passes ask of an operator. One that lists an interface in its `traits` takes part in
// every pass that needs it, and one that does not is left as it is.
#pragma once
#include <graft/match/op.hpp>
#include <graft/tensor/domain.hpp>

#include <functional>
#include <optional>

namespace graft::inline v0::tensor::interfaces {

/// The operator works along one axis. All others are batch axes, whose positions it treats alike
/// and apart, so they may be merged, split and reordered.
struct axis_roles {
  std::int64_t axis = 0;
  /// The same operator along another axis. Null if it works only along the last.
  std::function<tensor_operation(std::int64_t axis)> moved_to = {};
  /// How many of the leading operands have these axes. The rest, such as weights, stay as they are.
  std::size_t operands = 1;
};

/// The interface by which an operator says which axis it works along. It is given the type of the
/// first operand.
struct axes : op_interface<"tensor.axes", axis_roles(const tensor_type&)> {
  /// The answer for an operator that keeps its axis in an attribute called `axis`.
  template <class Op> static axis_roles of(const Op& op, std::size_t operands = 1) {
    const auto moved_to = [op](std::int64_t axis) {
      Op moved = op;
      moved.axis = axis;
      return tensor_operation(moved);
    };
    return {op.axis, moved_to, operands};
  }
};

/// The axes are batch, channels, and then those over which a window slides.
struct spatial : trait<"tensor.spatial"> {};

/// Gives the size that is to take another's place.
using size_mapping = std::function<size_expr(const size_expr&)>;

/// The operator with each size changed. Sizes in attributes of the types `size_expr` and
/// `tensor_type` are found without it, at any depth, so only a type that prints itself needs it.
struct sizes : op_interface<"tensor.sizes", tensor_operation(const size_mapping&)> {};

/// The element that stands in for an operand without any: the identity of a reduction, or the fill
/// of a pad. It is given the operand's position and dtype, and may have no answer.
struct neutral : op_interface<"tensor.neutral", std::optional<array>(std::size_t, dtype)> {};

/// Bounds on the elements. Nothing if there are none, or if a float may not be an integer.
using integer_range = std::optional<size_range>;

/// What is known of the operands, for finding the range of `result`.
struct range_query {
  const tensor_graph& graph;
  value result;
  variadic<integer_range> operands;

  const tensor_type& type(std::size_t i) const { return graph.type_of(graph.operand(result, i)); }
  /// Nothing for a float, whose arithmetic rounds and has two zeros.
  integer_range integers(std::size_t i) const {
    return is_floating(type(i).element) ? std::nullopt : operands[i];
  }
};

/// The answer need not fit the result's dtype: one that may wrap is not used.
struct range : op_interface<"tensor.range", integer_range(const range_query&)> {};

/// How an operator rounds: its answer to the interface `precision`.
struct numerics {
  enum precision_class : std::uint8_t {
    selects,     ///< Each result is a position, or an element of an operand up to its sign.
    exact,       ///< Arithmetic that is exact whenever its operands and results fit the dtype.
    weighted,    ///< Sums that are as exact as the weights in operand 1 allow.
    approximate, ///< The last bit of a result is open, as for `tanh`.
    stepwise,    ///< A result jumps with an operand, as for `floor`.
    converts,    ///< It changes the dtype, so it cannot be computed in another.
  };

  precision_class kind;
  /// The operand that holds indices or a test, and so keeps its own dtype.
  std::optional<std::size_t> selector;

  numerics(precision_class of, std::optional<std::size_t> selecting = {})
      : kind(of), selector(selecting) {}
};

/// Unless it `converts`, an operator that has this may be computed in a wider dtype.
struct precision : op_interface<"tensor.precision", numerics()> {};

/// The operator with `change` applied to every size among its attributes.
inline tensor_operation map_sizes(const tensor_operation& op, const size_mapping& change,
                                  const option_set& options = graft::detail::no_options) {
  if (std::optional<tensor_operation> own = ask<sizes>(op, options, change))
    return std::move(*own);
  return op.transformed<size_expr>(change).transformed<tensor_type>([&](tensor_type type) {
    std::ranges::transform(type.shape, type.shape.begin(), change);
    return type;
  });
}

}
