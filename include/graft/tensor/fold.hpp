// Constant folding that copies no weight: a large result is a view, or a recipe.
#pragma once
#include <graft/ir/evaluate.hpp>
#include <graft/tensor/fold_cost.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// Results of up to this many elements are computed at once, and may come from a broadcast.
inline constexpr std::int64_t small_constant = 1024;
/// A longer recipe is followed at once, so that none takes long or nests deeply.
inline constexpr std::size_t most_recipe_steps = 32;

/// The operator with its attributes. Nothing unless its results follow from the operands alone.
inline std::optional<std::string> closed_formula(const tensor_graph& g, node_id n) {
  const tensor_operation& op = g.op(n);
  if (!g.is_pure(n) || !op.evaluates() || op.is<state_op>() || !op.callees().empty())
    return std::nullopt;
  text_writer text;
  op.fields().print(text << op.name());
  for (const value v : g.operands(n))
    text << (v ? '%' : '_');
  for (const value v : g.results(n))
    g.type_of(v).print(text);
  const std::string formula = text.take();
  // A symbol would have been defined, and a blob is only a number in the text.
  const bool closed = text.definitions().empty() && formula.find('#') == std::string::npos;
  return closed ? std::optional(formula) : std::nullopt;
}

/// Computes result `v` from the operands that are present, without the graph.
inline lazy_array::recipe recipe_for(const tensor_graph& g, value v) {
  std::vector<tensor_type> types;
  for (const value other : g.results(v))
    types.push_back(g.type_of(other));
  return
      [op = g.op(v), slots = g.operands(v), types, index = v.index](std::span<const array> given) {
        std::vector<const array*> operands;
        for (const array* next = given.data(); const value slot : slots)
          operands.push_back(slot ? next++ : nullptr);
        std::vector<const tensor_type*> results;
        results.reserve(types.size());
        for (const tensor_type& type : types)
          results.push_back(&type);
        run_state state;
        tensor_evaluation run(results, state);
        return op.evaluate(run, operands).at(index);
      };
}

inline bool is_free_view(const tensor_graph& g, value v, const std::vector<lazy_array>& operands) {
  const array* source = g.op(v).has<view_like>() ? operands.front().at_hand() : nullptr;
  return source != nullptr &&
         (!g.is<reshape_op>(v) || source->reshapes_in_place(fixed_shape(g.type_of(v).shape)));
}

/// `operands` are those that are present. An operator that fails is left for the run to report.
inline std::optional<lazy_array> fold_value(const tensor_graph& g, value v,
                                            const std::vector<lazy_array>& operands) {
  const std::optional<std::string> formula = closed_formula(g, v);
  if (!formula)
    return std::nullopt;
  const tensor_type& type = g.type_of(v);
  lazy_array result = lazy_array::derived(type.element, fixed_shape(type.shape),
                                          message(*formula, v.index), operands, recipe_for(g, v));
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
  if (g.is<dequantize_op>(n) || detail::widens_quantized_weights(g, n) ||
      (dropout != nullptr && dropout->is_active()))
    return decline;
  std::vector<lazy_array> operands;
  std::int64_t stored = 0;
  for (const value v : g.operands(n))
    if (auto data = v ? detail::operand_data(g, v, stored) : std::nullopt)
      operands.push_back(std::move(*data));
    else if (v)
      return decline;
  if (!detail::is_cheap_to_fold(g, n, operands))
    return decline;

  const std::int64_t limit =
      std::max(stored, g.is<expand_op>(n) ? detail::small_constant : limits::folded_growth);
  values constants = g.results(n);
  for (value& v : constants) {
    const bool fits = g.type_of(v).count().known().value_or(limit + 1) <= limit;
    auto data = fits ? detail::fold_value(g, v, operands) : std::nullopt;
    if (!data)
      return decline;
    v = g.add(constant_op{std::move(*data)});
  }
  return constants;
}

/// The data of a value that depends only on constants, however large it is, for a backend that
/// must have it. It looks `depth` operators deep.
inline std::optional<lazy_array> folded(const tensor_graph& g, value v, int depth = 8) {
  if (const lazy_array* data = constant_of(g, v))
    return *data;
  if (!v || depth == 0)
    return std::nullopt;
  std::vector<lazy_array> operands;
  for (const value operand : g.operands(v))
    if (auto data = folded(g, operand, depth - 1))
      operands.push_back(std::move(*data));
    else if (operand)
      return std::nullopt;
  return detail::fold_value(g, v, operands);
}

}
