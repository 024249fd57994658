// Where one kernel ends: a value that reaches memory, and the choices for the kernel that makes it.
#pragma once
#include <graft/vulkan/ops/names.hpp>

namespace graft::inline v0::vulkan::detail {

/// As in `tile`, with the depth fitted to one product. `splits` invocations share its sums.
struct tile_shape {
  BOOST_HANA_DEFINE_STRUCT(tile_shape, (std::int64_t, rows), (std::int64_t, columns),
                           (std::int64_t, depth), (bool, shuffles), (std::int64_t, splits));
  bool operator==(const tile_shape&) const = default;
};

/// Its kernel computes all that lies between it and the values that are in memory already.
/// - `copies`: it only fills an output or a state, in whose form it could not have been computed.
/// - `interleave`: four elements this far apart in row-major order lie side by side. After a
///   convolution it is the number of pixels, so that one fetch gives four channels.
/// - `gathers_input`: a convolution first copies its input into that layout.
/// - `halves`: its float32 is stored as float16. Evaluating ignores that, as it does a tile.
struct materialize_op {
  static constexpr op_signature signature{
      .name = "vulkan.materialize", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(materialize_op, (bool, copies), (size_expr, interleave),
                           (bool, gathers_input), (std::optional<tile_shape>, tile),
                           (bool, halves));

  static materialize_op plain(bool copies = false) { return {copies, 1, false, {}, false}; }

  tensor_type infer(const tensor_type& x) const {
    if (interleave != 1 && x.count() != 0 &&
        (provably(interleave < 1) || provably_different(floor_mod(x.count(), 4 * interleave), 0)))
      fail(x, " does not divide into fours that lie ", interleave, " apart");
    return x;
  }
  static array evaluate(const array& x) { return x; }
};

inline constexpr op<materialize_op> materialize;

/// Null for any other node.
inline const materialize_op* materialization_at(const tensor_graph& g, node_id n) {
  return g.get_if<materialize_op>(n);
}

inline bool is_halved(const tensor_graph& g, node_id n) {
  return materialization_at(g, n) != nullptr && materialization_at(g, n)->halves;
}

}
