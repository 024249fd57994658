// What the passes ask of the stock layers and loops. Unlike those of interfaces.hpp, these are not
// promised to operators from outside.
#pragma once
#include <graft/tensor/interfaces.hpp>

namespace graft::inline v0::tensor::detail {

/// In rising order of the care that they need.
enum class weight_role : std::uint8_t {
  matrix, ///< Of a linear layer.
  filter, ///< Of any other layer that sums.
  table,  ///< Of an embedding.
  other,  ///< No weight of a layer.
};

struct weight_use {
  weight_role role;
  /// A channel has one position on each of these axes.
  int_list channel_axes{0};

  bool operator==(const weight_use&) const = default;
};

/// What the operator would do with a constant as that operand, which has that rank.
struct weighted : op_interface<"tensor.weighted", weight_use(std::size_t, std::int64_t)> {};

struct recurrence {
  enum cell_kind : std::uint8_t { tanh, relu, gru, lstm };

  cell_kind cell;
  bool reverse;

  /// They follow the input among the operands, and the weights follow them.
  std::size_t states() const { return cell == lstm ? 2 : 1; }
};

struct recurrent : op_interface<"tensor.recurrent", recurrence()> {};

struct normalization {
  std::int64_t axis;
  /// An element that changes nothing for the others of its line, if there is one.
  std::optional<double> ignored{};
};

/// The operator scales or shifts each line along one axis by statistics of that line, as softmax
/// and layer norm do. It is given the rank.
struct normalizing : op_interface<"tensor.normalizing", normalization(std::int64_t)> {};

/// The operator is a loop. It answers with the first of the operands that are the same in each
/// round.
struct looping : op_interface<"tensor.loop", std::int64_t()> {};

}
