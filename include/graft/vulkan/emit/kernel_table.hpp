// How each operator becomes GLSL.
#pragma once
#include <graft/vulkan/glsl/index.hpp>
#include <graft/vulkan/glsl/scalars.hpp>
#include <graft/vulkan/ops/names.hpp>

#include <map>
#include <string>
#include <string_view>

namespace graft::inline v0::vulkan {

class element_code;

namespace detail {
class job;
}

/// Where an element lies in its tensor. A formula passes it on to read its operands.
using position = detail::glsl::index;
/// `fill_in("$0 + $1", {a, b})` puts expressions into GLSL.
using detail::glsl::fill_in;

/// What an operator can share a dispatch with. The first four have a formula, the rest a launch.
enum class fusion : std::uint8_t {
  reshape,     ///< Keeps every element in its position. It is never stored.
  view,        ///< Costs only index arithmetic, so every reader repeats it. It is never stored.
  elementwise, ///< Reads each operand at the result's position, up to broadcasting.
  indexed,     ///< Reads its operands anywhere.
  reduction,   ///< Takes in the formulas before it, and the elementwise ones after it.
  anchor,      ///< Takes in the views before it, and the elementwise formulas after it.
  standalone,  ///< Takes in the views before it. It may read its own results.
  control,     ///< Needs its operands in memory.
};

struct kernel_entry {
  fusion role = fusion::elementwise;
  /// The expression for one element of the result.
  std::string (*formula)(element_code& code, node_id n, const position& at) = nullptr;
  /// Writes the dispatches that make the results.
  void (*launch)(detail::job& work) = nullptr;
  /// What it means when the GLSL calls `report_failure`. Empty if it never does.
  std::string_view failure{};
  /// Whether the formula has a loop for this dtype, and so must stay out of other kernels' loops.
  bool (*loops)(dtype element) = nullptr;
};

/// By operator name.
using kernel_table = std::map<std::string_view, kernel_entry>;

template <operator_type Op> void add_kernel(kernel_table& table, const kernel_entry& entry) {
  table.insert_or_assign(Op::signature.name, entry);
}

/// A set of kernels made of others. A later one replaces an earlier one's entry for an operator.
template <class... Sets> struct kernel_set {
  static void add_to(kernel_table& table) { (Sets::add_to(table), ...); }
};

namespace detail {

/// Inputs, constants and state are in memory before the first dispatch.
inline bool is_source(const tensor_graph& g, node_id n) {
  return g.is<input_op<tensor::domain>>(n) || g.is<tensor::constant_op>(n) ||
         g.is<tensor::state_op>(n);
}

inline bool is_sink(const tensor_graph& g, node_id n) {
  return g.is<output_op>(n) || g.is<tensor::set_state_op>(n);
}

/// A constant that is written into the shader.
inline bool is_literal(const tensor_graph& g, value v) {
  return g.is<tensor::constant_op>(v) && g.type_of(v).count() == 1;
}

}
}
