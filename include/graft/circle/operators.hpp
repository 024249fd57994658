// Circle's operators in a graph.
#pragma once
#include <graft/circle/meaning/builtins.hpp>
#include <graft/match/op.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// The operand whose type chooses the kernel.
constexpr std::size_t data_operand(builtin code) {
  return code == builtin::transpose_conv ? 2 : code == builtin::select_v2 ? 1 : 0;
}

inline void check_grid_suits(const grid& steps, const tensor_type& type) {
  if (steps.scales.size() != steps.zero_points.size())
    fail("a grid has ", steps.scales.size(), " scales, but ", steps.zero_points.size(),
         " zero points");
  if (steps.per_channel() && (steps.axis < 0 || steps.axis >= type.rank() ||
                              type.size(steps.axis) != std::ssize(steps.scales)))
    fail("a grid of ", steps.scales.size(), " scales along axis ", steps.axis, " does not suit ",
         type);
}

} // namespace detail

/// Any built-in operator, as a file holds it: axes and shapes are operands, and the types of the
/// results are declared. Evaluation derives them anew, so a run checks the declaration.
struct builtin_op {
  static constexpr op_signature signature{.name = "circle", .variadic = true, .pure = true};
  /// `grids` is empty, or has an entry for each operand and then one for the result.
  BOOST_HANA_DEFINE_STRUCT(builtin_op, (builtin, code), (option_list, options),
                           (std::vector<grid>, grids), (std::vector<tensor::tensor_type>, results));

  grid operand_grid(std::size_t i) const { return grids.empty() ? grid{} : grids[i]; }
  grid result_grid() const { return grids.empty() ? grid{} : grids.back(); }

  bool has_option(std::string_view name) const {
    const std::span<const option_slot> slots = detail::facts_of(code)->options.slots;
    return std::ranges::find(slots, name, &option_slot::name) != slots.end();
  }

  std::vector<tensor::tensor_type> infer(variadic<tensor::tensor_type> operands) const {
    if (detail::facts_of(code) == nullptr || code == builtin::custom ||
        code == builtin::if_then_else)
      fail(code, " cannot be written as this operator");
    if (operands.size() < detail::facts_of(code)->least_operands)
      fail(code, " has too few operands");
    if (results.size() != (code == builtin::topk_v2 ? 2U : 1U))
      fail(code, " cannot have ", results.size(), " results");
    if (!grids.empty() && grids.size() != operands.size() + 1)
      fail(code, " has ", operands.size(), " operands, but ", grids.size(), " grids");
    for (std::size_t i = 0; i < grids.size(); ++i)
      detail::check_grid_suits(grids[i], i < operands.size() ? operands[i] : results[0]);
    if ((code == builtin::quantize && !result_grid()) ||
        (code == builtin::dequantize && !operand_grid(0)))
      fail(code, " lacks the grid of its integers");
    for (const auto& setting : options)
      if (!has_option(setting.first))
        fail(code, " has no option ", setting.first);
    for (const option_slot& slot : detail::facts_of(code)->options.slots)
      if (!slot.holds(options.real(slot.name)))
        fail("the option ", slot.name, " of ", code, " cannot be ", options.real(slot.name));
    return results;
  }

  std::vector<tensor::array> evaluate(variadic<tensor::array> operands) const {
    return detail::run_builtin(code, options, grids, results.front().element,
                               {operands.begin(), operands.end()});
  }
};

/// Sizes as an int32 vector, until lower-sym-size computes them from the inputs' shapes.
struct sizes_op {
  static constexpr op_signature signature{.name = "circle.sizes", .pure = true};
  BOOST_HANA_DEFINE_STRUCT(sizes_op, (tensor::dimensions, sizes));

  tensor::tensor_type infer() const { return {dtype::int32, {sizes.size()}}; }
  tensor::array evaluate(tensor::tensor_evaluation& run) const {
    return tensor::array::of({std::ssize(sizes)}, tensor::actual(run, sizes)).to(dtype::int32);
  }
};

/// For a parser: `tensor_registry() + registry<tensor::domain>::of(circle::operators{})`.
using operators = list<builtin_op, sizes_op>;

inline constexpr op<builtin_op> any_builtin;

/// Adds an operator with one result.
inline tensor::expr make_builtin(builtin code, const tensor::tensor_type& result,
                                 const std::vector<tensor::expr>& operands,
                                 option_list options = {}, std::vector<grid> grids = {}) {
  tensor::tensor_graph& g = operands.at(0).graph();
  const builtin_op op{code, std::move(options), std::move(grids), {result}};
  return {g, g.add(op, values(operands.begin(), operands.end()))};
}

/// An int32 operand that holds axes, bounds or a shape.
inline tensor::expr make_sizes(tensor::tensor_graph& g, const tensor::dimensions& sizes) {
  if (!tensor::is_static(sizes))
    return {g, g.add(sizes_op{sizes})};
  const tensor::int_list numbers = tensor::fixed_shape(sizes);
  for (const std::int64_t number : numbers)
    if (number != static_cast<std::int32_t>(number))
      fail("the size ", number, " does not fit the 32 bits that a Circle file has for it");
  return tensor::make_constant(g, tensor::array::of({std::ssize(sizes)}, numbers).to(dtype::int32));
}

namespace detail {

/// Null unless `v` comes from that operator.
inline const builtin_op* builtin_at(const tensor::tensor_graph& g, value v, builtin code) {
  const auto* op = g.get_if<builtin_op>(v);
  return op != nullptr && op->code == code ? op : nullptr;
}

/// A RESHAPE, even to the same shape. A single dynamic extent is left for the runtime to infer.
inline tensor::expr make_reshape(const tensor::expr& x, const tensor::dimensions& shape,
                                 const grid& kept = {}) {
  const auto is_dynamic = [](const size_expr& size) { return !size.is_static(); };
  tensor::dimensions written = shape;
  if (std::ranges::count_if(shape, is_dynamic) == 1 && tensor::product(shape) != 0)
    *std::ranges::find_if(written, is_dynamic) = -1;
  return make_builtin(builtin::reshape, x.type().with(shape), {x, make_sizes(x.graph(), written)},
                      {}, kept ? std::vector<grid>{kept, {}, kept} : std::vector<grid>{});
}

} // namespace detail

}
