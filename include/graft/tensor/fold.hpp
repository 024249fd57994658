// Constant folding that copies no weight: a large result is a view, or a recipe.
#pragma once
#include <graft/ir/analysis.hpp>
#include <graft/ir/evaluate.hpp>
#include <graft/tensor/fold_cost.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// A longer recipe is followed at once, so that none takes long or nests deeply.
inline constexpr std::size_t most_recipe_steps = 32;

/// Whether the results of `n` follow from its operands alone, without a run's sizes or state.
inline bool is_foldable(const tensor_graph& g, node_id n) {
  const tensor_operation& op = g.op(n);
  if (!g.is_pure(n) || !op.evaluates() || op.is<state_op>() || !op.callees().empty())
    return false;
  bool is_closed =
      std::ranges::all_of(g.results(n), [&](value v) { return g.type_of(v).is_static(); });
  interfaces::map_sizes(op, [&](const size_expr& size) {
    is_closed = is_closed && size.is_static();
    return size;
  });
  return is_closed;
}

/// Computes one result of a node from the operands that are present, without the graph.
struct deferred_node {
  tensor_operation op;
  std::vector<bool> is_present{};
  std::vector<tensor_type> types{};
  std::uint32_t index;

  deferred_node(const tensor_graph& g, value v) : op(g.op(v)), index(v.index) {
    for (const value operand : g.operands(v))
      is_present.push_back(operand != none);
    for (const value result : g.results(v))
      types.push_back(g.type_of(result));
  }

  bool operator==(const deferred_node&) const = default;

  array operator()(std::span<const array> present) const {
    std::vector<const array*> operands;
    for (const array* next = present.data(); const bool has_value : is_present)
      operands.push_back(has_value ? next++ : nullptr);
    std::vector<const tensor_type*> results;
    for (const tensor_type& type : types)
      results.push_back(&type);
    run_state state;
    tensor_evaluation run(results, state);
    return op.evaluate(run, operands).at(index);
  }
};

inline bool is_free_view(const tensor_graph& g, value v, const std::vector<lazy_array>& operands) {
  const array* source = g.op(v).has<view_like>() ? operands.front().at_hand() : nullptr;
  return source != nullptr &&
         (!g.is<reshape_op>(v) || source->reshapes_in_place(fixed_shape(g.type_of(v).shape)));
}

/// `operands` are those that are present. An operator that fails is left for the run to report.
inline std::optional<lazy_array> fold_value(const tensor_graph& g, value v,
                                            const std::vector<lazy_array>& operands) {
  if (!is_foldable(g, v))
    return std::nullopt;
  const tensor_type& type = g.type_of(v);
  const deferred_node node(g, v);
  lazy_array result =
      lazy_array::derived_by(type.element, fixed_shape(type.shape), node,
                             hash_combine(node.op.id(), node.op.fields().hash()), operands, node);
  try {
    if (is_free_view(g, v, operands))
      return result.get();
    if (result.size() <= small_constant || result.steps() > most_recipe_steps)
      return result.get().copy();
  } catch (const error&) {
    return std::nullopt;
  }
  return result;
}

/// Whether folding it would store a table of 8-bit integers in a wider type.
inline bool widens_quantized_weights(const tensor_graph& g, node_id n) {
  const lazy_array* data = g.is<cast_op>(n) ? constant_of(g, g.operand(n, 0)) : nullptr;
  return data != nullptr && is_integer(data->element()) && size_of(data->element()) == 1 &&
         size_of(g.type_of({n, 0}).element) > 1 && data->size() > small_constant;
}

/// A constant, or a broadcast of one. `stored` grows by the elements that it takes in a file.
inline std::optional<lazy_array> operand_data(const tensor_graph& g, value v,
                                              std::int64_t& stored) {
  const bool broadcasts = g.is<expand_op>(v);
  const lazy_array* data = constant_of(g, broadcasts ? g.operand(v, 0) : v);
  if (data == nullptr)
    return std::nullopt;
  stored = checked_add(stored, data->size());
  return broadcasts ? fold_value(g, v, {*data}) : *data;
}

} // namespace detail

inline value domain::constant(tensor_graph& g, const tensor_type&, array data) {
  return g.add(constant_op{std::move(data)});
}

/// Quantised weights stay quantised, and nothing grows far beyond its operands.
inline replacement domain::fold(tensor_graph& g, node_id n) {
  const auto* dropout = g.get_if<dropout_op>(n);
  if (g.op(n).has<decompresses>() || detail::widens_quantized_weights(g, n) ||
      (dropout != nullptr && dropout->is_active()))
    return decline("quantised weights and active dropout are never folded");
  std::vector<lazy_array> operands;
  std::int64_t stored = 0;
  for (const value v : g.operands(n))
    if (auto data = v ? detail::operand_data(g, v, stored) : std::nullopt)
      operands.push_back(std::move(*data));
    else if (v)
      return decline("an operand is no constant");
  if (!detail::is_cheap_to_fold(g, n, operands))
    return decline("it would take too much time or memory");

  const std::int64_t limit =
      std::max(stored, g.is<expand_op>(n) ? detail::small_constant : limits::folded_growth);
  values constants = g.results(n);
  for (value& v : constants) {
    const bool fits = g.type_of(v).count().known().value_or(limit + 1) <= limit;
    auto data = fits ? detail::fold_value(g, v, operands) : std::nullopt;
    if (!data)
      return decline(fits ? "it cannot be evaluated here" : "the result is dynamic, or far larger");
    v = g.add(constant_op{std::move(*data)});
  }
  return constants;
}

/// Whether a value depends on constants alone, so that `folded` may give its data.
struct constness : forward_analysis<"tensor.constness", bool> {
  static bool transfer(const tensor_graph& g, value v, variadic<bool> operands) {
    for (std::size_t i = 0; i < operands.size(); ++i)
      if (g.operand(v, i) && !operands[i])
        return false;
    return constant_of(g, v) != nullptr || detail::is_foldable(g, v);
  }
};

/// The data of a value that depends only on constants, however large it is, for a backend that
/// must have it. It also takes the nodes that a rule has just made. Nothing if the constants lie
/// more than `depth` operators away, or if an operator fails.
inline std::optional<lazy_array> folded(const tensor_graph& g, value v,
                                        int depth = std::numeric_limits<int>::max()) {
  // Nothing is computed until all is known to be constant. A value is pushed twice: to be opened,
  // and then to be listed after its operands.
  std::map<value, int> heights;
  values order;
  for (std::vector<std::pair<value, bool>> stack{{v, false}}; !stack.empty();) {
    const auto [next, is_open] = stack.back();
    stack.pop_back();
    if (is_open) {
      order.push_back(next);
      for (const value operand : g.operands(next))
        heights[next] = std::max(heights[next], operand ? heights[operand] + 1 : 1);
    } else if (!heights.emplace(next, 0).second || constant_of(g, next) != nullptr) {
      continue;
    } else if (next && detail::is_foldable(g, next)) {
      stack.emplace_back(next, true);
      for (const value operand : g.operands(next))
        if (operand)
          stack.emplace_back(operand, false);
    } else {
      return std::nullopt;
    }
  }
  if (heights[v] > depth)
    return std::nullopt;
  std::map<value, lazy_array> known;
  const auto data_of = [&](value w) {
    return constant_of(g, w) ? *constant_of(g, w) : known.at(w);
  };
  for (const value next : order) {
    std::vector<lazy_array> operands;
    for (const value operand : g.operands(next))
      if (operand)
        operands.push_back(data_of(operand));
    const std::optional<lazy_array> data = detail::fold_value(g, next, operands);
    if (!data)
      return std::nullopt;
    known.emplace(next, *data);
  }
  return data_of(v);
}

}
