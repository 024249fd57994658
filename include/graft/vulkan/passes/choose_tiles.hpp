// Chooses the part of each product that one invocation keeps in registers.
#pragma once
#include <graft/vulkan/passes/choose_layouts.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

/// The tiles that a module's products have so far, by `shader_key`.
struct tiles_in_use {
  using table = std::map<std::uint64_t, std::vector<tile_shape>>;
  std::shared_ptr<table> by_shader = std::make_shared<table>();
};

/// Products with one key and one tile are likely to share a shader. A wrong guess costs only time.
inline std::uint64_t shader_key(const tensor_graph& g, const fused_kernel& kernel,
                                const product_shape& shape) {
  std::uint64_t key = hash_combine(shape.variant, kernel.choices.interleave != 1);
  for (const size_expr& channels : {shape.inputs, shape.outputs})
    key = hash_combine(key, floor_mod(channels, 4) == 0);
  for (const node_id n : kernel.nodes) {
    key = hash_combine(key, g.op(n).id());
    for (const value v : g.operands(n))
      key = hash_combine(key, !v                         ? 0
                              : is_literal(g, v)         ? tensor::constant_of(g, v)->hash()
                              : interleave_of(g, v) != 1 ? 1
                                                         : 2);
  }
  return key;
}

/// With the greatest depth, up to its own, that divides the product's. An image of few channels has
/// one vec4 of them, so there the depth runs along the taps, and may span 7.
inline tile_shape fit_depth(const tile& offered, const product_shape& shape) {
  const std::int64_t vectors = ceil_div(shape.inputs, 4).known().value_or(0);
  const std::int64_t steps =
      shape.steps_over_taps() ? shape.taps : std::max<std::int64_t>(vectors, 1);
  std::int64_t depth = shape.steps_over_taps() && offered.depth > 1 ? 7 : offered.depth;
  while (steps % depth != 0)
    --depth;
  return {offered.rows, offered.columns, depth, offered.shuffles, 1};
}

/// A tile for one product, and the time that it takes.
struct tile_plan {
  tile_shape tile;
  double time;
};

/// It counts the rows and columns that the tile computes in vain, and the part of the device that
/// stays idle. A small product splits its sums until it fills the device.
inline tile_plan plan_tile(const profile& target, const product_shape& shape, dtype element,
                           const tile& offered) {
  constexpr std::int64_t most_splits = 16, least_steps = 4, shared_bytes = 16384;
  tile_shape t = fit_depth(offered, shape);
  const auto rows = round_up(usual_size(shape.rows), t.rows * (t.shuffles ? shuffling_lanes : 1));
  const auto columns = round_up(usual_size(shape.outputs), t.columns);
  const double sums = double(usual_size(shape.groups)) * double(rows) * double(columns);
  const std::int64_t steps =
      (shape.steps_over_taps() ? shape.taps : usual_size(ceil_div(shape.inputs, 4))) / t.depth;
  const auto idleness = [&] {
    const double invocations = sums * double(shape.phases * t.splits) / double(t.rows * t.columns);
    return is_cpu(target) ? 1 : std::max(double(busy_invocations(target)) / invocations, 1.0);
  };
  const std::int64_t share_bytes = t.rows * t.columns * (element == dtype::float64 ? 8 : 4);
  const bool may_split = !t.shuffles && share_bytes * target.workgroup <= shared_bytes;
  while (may_split && idleness() > 1 && 2 * t.splits * least_steps <= steps &&
         t.splits < std::min(most_splits, target.workgroup))
    t.splits *= 2;
  const double terms =
      double(shape.taps) * double(usual_size(shape.inputs)) + double(4 * (t.splits - 1));
  return {t, offered.cost * sums * terms * idleness()};
}

/// The quickest, counting the compiling of a shader that the program does not have yet.
inline tile_shape best_tile(const profile& target, const product_shape& shape, dtype element,
                            bool in_halves, std::span<const tile_shape> used) {
  constexpr double sums_that_double_it = 3000;
  const auto time = [&](const tile& offered) {
    const auto [t, running] = plan_tile(target, shape, element, offered);
    if ((t.shuffles && element == dtype::float64) ||
        (in_halves && t.rows * t.columns > target.half_sums))
      return HUGE_VAL;
    const double size = double(t.rows * t.columns * (t.depth + 1)) / sums_that_double_it;
    return running + (std::ranges::count(used, t) == 0 ? target.start_up_cost * (1 + size) : 0);
  };
  return plan_tile(target, shape, element, *std::ranges::min_element(target.tiles, {}, time)).tile;
}

inline tensor::rewrite_result choose_tile(const tiles_in_use& tiles, const materialize_op& op,
                                          const tensor::root_expr& y, const tensor::expr& x) {
  if (op.tile)
    return decline("it has one");
  const kernel_graph all = kernels_of(y.graph(), y.options());
  const fused_kernel kernel = all.kernel_at(y.id());
  const auto describe =
      kernel.anchors.empty() ? nullptr : all.entry_of(kernel.anchor()).tiled_product;
  const auto shape =
      describe != nullptr ? describe(y.graph(), kernel.anchor(), all.target) : std::nullopt;
  if (!shape)
    return decline("its kernel is no tiled product");
  std::vector<tile_shape>& used = (*tiles.by_shader)[shader_key(y.graph(), kernel, *shape)];
  const tile_shape best =
      best_tile(all.target, *shape, y.graph().type_of({kernel.anchor(), 0}).element,
                all.reads_halves(kernel.anchor()), used);
  if (std::ranges::count(used, best) == 0)
    used.push_back(best);
  return x.apply(materialize_op{op.copies, op.interleave, op.gathers_input, best, op.halves});
}

} // namespace detail

namespace rules {

// materialize(product) → materialize(product){tile}
inline constexpr rule choose_tile{"choose-tile", vulkan::detail::materialize(x),
                                  by<vulkan::detail::choose_tile>};

} // namespace rules

struct choose_tiles : rewrite_pass<"choose-tiles", rules::choose_tile> {
  static constexpr std::string_view summary =
      "Gives each product the quickest of the profile's tiles";

  static bool run(tensor_module& m, context<tensor::domain> c) {
    detail::check_profile(c.options.get<profile>());
    c.options.set(detail::tiles_in_use{});
    bool changed = false;
    for (auto& function : m.functions)
      changed |= rewrite_pass::run(function.second, c);
    return changed;
  }
};

}
