// Orders the weights of linear layers as a CPU reads them when it multiplies by one vector.
#pragma once
#include <graft/vulkan/kernels/linear.hpp>
#include <graft/vulkan/passes/rules.hpp>

#include <set>

namespace graft::inline v0::vulkan {
namespace detail {

using tensor::expr, tensor::rewrite_result, tensor::root_expr;

/// The hashes of the packs that some method multiplies by a few rows. All methods then store the
/// same stream. Any other pack keeps its order, which a tiled product reads a little faster.
struct packs_for_few_rows {
  std::set<std::uint64_t> hashes{};

  void add_those_of(const tensor_graph& g) {
    using captures::w;
    for (const auto m : matches(g, run_linear(any, constant(w), maybe(any))))
      if (const size_expr rows = linear_shape(g, m.root()).rows;
          provably_at_most(rows, most_stream_rows) || is_sometimes_one(rows))
        hashes.insert(constant_of(g, m[w])->hash());
  }
};

inline rewrite_result stream_pack(const packs_for_few_rows& wanted, const root_expr& pack) {
  tensor_graph& g = pack.graph();
  if (pack.rank() != 6 || !wanted.hashes.contains(constant_of(g, pack)->hash()))
    return decline("no layer of a few rows has these weights");
  const auto suits = [&](node_id user) {
    using captures::w;
    const auto layer = where(run_linear(any, w, maybe(any)), rules::is_float32);
    const auto m = match_at(g, {user, 0}, one_of(layer, unpack(w)));
    return m && (*m)[w] == pack.id();
  };
  if (!std::ranges::all_of(g.users(pack.id()), suits))
    return decline("it is no pack of float32 linear layers alone");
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

  static bool run(tensor_module& m, context<tensor::domain> c) {
    if (!c.options.get<profile>().streams_weights)
      return false;
    detail::packs_for_few_rows wanted;
    for (const auto& function : m.functions)
      wanted.add_those_of(function.second);
    c.options.set(wanted);
    bool changed = false;
    for (auto& function : m.functions)
      changed |= functional_rewrite::run(function.second, c);
    return changed;
  }
};

}
