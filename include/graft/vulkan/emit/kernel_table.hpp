// How each operator becomes GLSL.
#pragma once
#include <graft/passes/detail/ports.hpp>
#include <graft/vulkan/glsl/index.hpp>
#include <graft/vulkan/glsl/place.hpp>
#include <graft/vulkan/glsl/scalars.hpp>
#include <graft/vulkan/ops/names.hpp>
#include <graft/vulkan/profile.hpp>

#include <map>
#include <string>
#include <string_view>

namespace graft::inline v0::vulkan {

class element_code;

namespace detail {
class launch_context;

/// The sizes of a product. `inputs` and `outputs` are those of one group.
struct product_shape {
  size_expr groups;
  size_expr rows;
  size_expr inputs;
  size_expr outputs;
  std::int64_t taps = 1;
  /// A hash of the attributes that its shader holds as constants.
  std::uint64_t variant = 0;
  /// A transposed convolution has so many sets of `rows`, each of which meets other taps.
  std::int64_t phases = 1;

  bool steps_over_taps() const { return ceil_div(inputs, 4) == 1 && phases == 1; }
};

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

/// How one operator becomes GLSL: by a formula that can be fused, or by dispatches of its own.
struct kernel_entry {
  fusion role = fusion::elementwise;
  /// The expression for one element of the result.
  std::string (*formula)(element_code& code, node_id n, const position& at) = nullptr;
  /// Writes the dispatches that make the results.
  void (*launch)(detail::launch_context& work) = nullptr;
  /// What it means when the GLSL calls `report_failure`. Empty if it never does.
  std::string_view failure{};
  /// Whether the formula has a loop for this dtype, and so must stay out of other kernels' loops.
  bool (*loops)(dtype element) = nullptr;
  /// Whether it may call `report_failure` for this dtype of its result. If null, for every one.
  bool (*fails)(dtype element) = nullptr;
  /// Whether the launch writes four channels at once, and so wants them side by side.
  bool interleaves = false;
  /// The shape of the node's product, if the launch takes a tile.
  std::optional<detail::product_shape> (*tiled_product)(const tensor_graph&, node_id,
                                                        const profile&) = nullptr;
  /// If not, a shader with its formula gets all the functions of shaders/.
  bool names_its_library = false;
  /// Whether this node's formula only passes its operand on, which makes its role `reshape`.
  bool (*is_free)(const tensor_graph&, node_id) = nullptr;
};

/// The kernel of each operator, by the operator's name.
using kernel_table = std::map<std::string_view, kernel_entry>;

/// Gives `Op` a kernel, in the place of any that it has.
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
  return g.operand_count(n) == 0 &&
         (g.is_input_or_output(n) || tensor::constant_of(g, {n, 0}) != nullptr ||
          g.is<tensor::state_op>(n));
}

using tensor::detail::is_sink;

/// A constant that is written into the shader.
inline bool is_literal(const tensor_graph& g, value v) {
  return tensor::constant_of(g, v) != nullptr && g.type_of(v).count() == 1;
}

inline bool is_texel_buffer(const profile& target, const tensor_type& activation) {
  return target.reads_as_texels(glsl::activation_bytes(activation.element, activation.count()));
}

/// Not inline, so that `graft::compiled` can hold the standard one.
template <class Kernels> const kernel_table& table_of() {
  static const kernel_table table = [] {
    kernel_table made;
    Kernels::add_to(made);
    return made;
  }();
  return table;
}

}
}
