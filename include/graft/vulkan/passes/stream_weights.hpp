// Orders the weights of linear layers as a CPU reads them when it multiplies by one vector.
#pragma once
#include <graft/vulkan/passes/rules.hpp>
#include <graft/vulkan/profile.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

using tensor::expr, tensor::rewrite_result, tensor::root_expr;

/// It does not ask how many rows a layer has, so that all methods store the same.
inline rewrite_result stream_pack(const profile& target, const root_expr& pack) {
  tensor_graph& g = pack.graph();
  const auto multiplies = [&](node_id user) {
    return g.is<run_linear_op>(user) && g.operand(user, 1) == pack.id() &&
           g.type_of({user, 0}).element == dtype::float32;
  };
  const auto unpacks = [&](node_id user) { return g.is<unpack_op>(user); };
  if (!target.streams_weights || g.use_count(pack.id()) == 0 ||
      !std::ranges::all_of(g.users(pack.id()),
                           [&](node_id user) { return multiplies(user) || unpacks(user); }))
    return decline("the profile does not ask for it, or it is no pack of float32 linear layers");
  const streamed_op op{pack.size(1).fixed(), pack.size(3).fixed()};
  const dtype element = pack.element();
  if (pack.size(0) != 1 || !is_worth_streaming(4 * op.row_quads, 4 * op.column_quads) ||
      (element != dtype::float32 && element != dtype::float16 && size_of(element) != 1))
    return decline("its shape or its dtype does not suit the stream");
  const auto reorder = [op](std::span<const array> packs) { return op.stream_of(packs[0]); };
  const auto stream = tensor::lazy_array::derived(element, op.stream_shape(element), "streamed",
                                                  {*constant_of(g, pack)}, reorder);
  return make_constant(g, stream).apply(op);
}

} // namespace detail

namespace rules {

// constant → streamed(the constant in the order of the stream), for the pack of a linear layer
inline constexpr rule stream_pack{"stream-pack", constant(any), by<vulkan::detail::stream_pack>};

} // namespace rules

struct stream_weights : functional_rewrite<"stream-weights", rules::stream_pack> {
  static constexpr std::string_view summary =
      "For a CPU driver, stores the weights of linear layers as one stream";
};

}
