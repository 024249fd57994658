// Circle's operators in a graph, and how a record becomes a word of patterns.
#pragma once
#include <graft/circle/builtins/record.hpp>
#include <graft/passes/detail/sinking.hpp>

namespace graft::inline v0 {

/// The text form writes a code by its name in the schema, such as `CONV_2D`.
template <> struct attribute_traits<circle::builtin> {
  static std::uint64_t hash(circle::builtin code) { return static_cast<std::uint64_t>(code); }
  static bool equal(circle::builtin a, circle::builtin b) { return a == b; }
  static void print(text_writer& out, circle::builtin code) {
    out << circle::detail::record_of(code)->name;
  }
  static circle::builtin parse(text_reader& in) {
    for (const auto* record : circle::detail::all_records())
      if (in.accept(record->name))
        return record->code;
    in.fail_expecting("the name of a Circle operator");
  }
};

namespace circle {
namespace detail {

inline void check_suits(const grid& quantization, const tensor_type& type) {
  const auto& [scales, zero_points, axis] = quantization;
  if (scales.size() != zero_points.size())
    fail("a grid has ", scales.size(), " scales, but ", zero_points.size(), " zero points");
  if (quantization.per_channel() &&
      (axis < 0 || axis >= type.rank() || type.size(axis) != std::ssize(scales)))
    fail("a grid of ", scales.size(), " scales along axis ", axis, " does not suit ", type);
}

} // namespace detail

/// Any built-in operator, as a file holds it: axes and shapes are operands, and the types of the
/// results are declared. Evaluation derives them anew, so a run checks the declaration.
struct builtin_op {
  static constexpr op_signature signature{.name = "circle", .variadic = true, .pure = true};
  using traits = list<tensor::detail::has_native_layout>;
  /// `grids` is empty, or has the quantisation of each operand and then that of the result.
  BOOST_HANA_DEFINE_STRUCT(builtin_op, (builtin, code), (option_list, options),
                           (std::vector<grid>, grids), (std::vector<tensor::tensor_type>, results));

  grid operand_grid(std::size_t i) const { return grids.empty() ? grid{} : grids[i]; }
  grid result_grid() const { return grids.empty() ? grid{} : grids.back(); }

  bool has_option(std::string_view name) const {
    return std::ranges::count(detail::record_of(code)->options.slots(), name, &option_slot::name) >
           0;
  }

  std::vector<tensor::tensor_type> infer(variadic<tensor::tensor_type> operands) const {
    const detail::builtin_record* record = detail::record_of(code);
    const std::string_view name = record != nullptr ? record->name : "an unlisted operator";
    if (record == nullptr || code == builtin::custom || code == builtin::if_then_else ||
        code == builtin::while_loop)
      fail(name, " cannot be written as this operator");
    if (operands.size() < record->least_operands)
      fail(name, " has too few operands");
    if (results.size() != (code == builtin::topk_v2 ? 2U : 1U))
      fail(name, " cannot have ", results.size(), " results");
    if (!grids.empty() && grids.size() != operands.size() + 1)
      fail(name, " has ", operands.size(), " operands, but ", grids.size(), " grids");
    for (std::size_t i = 0; i < grids.size(); ++i)
      detail::check_suits(grids[i], i < operands.size() ? operands[i] : results[0]);
    if ((code == builtin::quantize && !result_grid()) ||
        (code == builtin::dequantize && !operand_grid(0) && operands[0].element != dtype::float32))
      fail(name, " lacks the grid of its integers");
    for (const auto& setting : options)
      if (!has_option(setting.first))
        fail(name, " has no option ", setting.first);
    for (const option_slot& slot : record->options.slots())
      if (!slot.holds(options.real(slot.name)))
        fail("the option ", slot.name, " of ", name, " cannot be ", options.real(slot.name));
    return results;
  }

  /// A quantised operator is the float one between a dequantisation and a quantisation.
  std::vector<tensor::array> evaluate(variadic<tensor::array> operands) const try {
    tensor::tensor_graph g;
    detail::invocation call{options, results[0].element, {}};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const tensor::expr x = make_constant(g, operands[i]);
      call.operands.push_back(operand_grid(i) ? detail::convert_by(grids[i], x, dtype::float32)
                                              : x);
    }
    tensor::expr y = detail::compute(detail::record_of(code)->meaning, call);
    if (const activation fused = options[option::fused_activation]; fused != activation::none)
      y = y.apply(detail::clamp_of(fused));
    g.output("result", result_grid() ? detail::convert_by(result_grid(), y, call.result) : y);
    if (results.size() > 1)
      g.output("positions", y.result(1).cast(dtype::int32));
    return graft::evaluate(g, {});
  } catch (const std::out_of_range&) { // Inference takes the operands on trust.
    fail(detail::record_of(code)->name,
         " has too few operands, or one with too few axes or elements");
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

/// The word for every built-in operator. Those for one alone are in `circle::builtins`.
inline constexpr op<builtin_op> any_builtin;

/// Adds an operator with one result. Fails without an operand, or if the options or the grids do
/// not suit it.
inline tensor::expr make_builtin(builtin code, const tensor::tensor_type& result,
                                 const std::vector<tensor::expr>& operands,
                                 option_list options = {}, std::vector<grid> grids = {}) {
  tensor::tensor_graph& g = operands.at(0).graph();
  const builtin_op op{code, std::move(options), std::move(grids), {result}};
  return {g, g.add(op, values(operands.begin(), operands.end()))};
}

/// An int32 operand that holds axes, bounds or a shape. Fails for a size beyond 32 bits.
inline tensor::expr make_sizes(tensor::tensor_graph& g, const tensor::dimensions& sizes) {
  if (!tensor::is_static(sizes))
    return {g, g.add(sizes_op{sizes})};
  const tensor::int_list numbers = tensor::fixed_shape(sizes);
  for (const std::int64_t number : numbers)
    if (number != static_cast<std::int32_t>(number))
      fail("the size ", number, " does not fit the 32 bits that a Circle file has for it");
  return tensor::make_constant(g, tensor::array::of({std::ssize(sizes)}, numbers).to(dtype::int32));
}

/// Sizes that Circle takes as an int32 operand: a vector, unless it has another `shape`.
struct size_operand {
  tensor::dimensions sizes;
  std::optional<tensor::dimensions> shape = {};
};

/// The one built-in operator that a tensor operator is. Its operands are those of the tensor
/// operator that are present, then `sizes`, then `scalar` in the result's dtype.
struct instruction {
  builtin code;
  option_list options = {};
  std::vector<size_operand> sizes = {};
  std::optional<double> scalar = {};
};

/// The instruction for data of the given type, if there is one. The passes then fit the operator's
/// dtypes and rank to the runtime's kernel, and lower it.
struct instruction_selection
    : op_interface<"circle.instruction", std::optional<instruction>(const tensor::tensor_type&)> {};

namespace detail {

using selection = std::optional<instruction>;

inline selection when(bool holds, instruction chosen) {
  return holds ? selection(std::move(chosen)) : std::nullopt;
}

/// A record that is also the word for its operator. The members after the constructor amend it.
template <builtin Code>
struct define : builtin_record, std::remove_cv_t<decltype(any_builtin.with<"code", Code>)> {
  constexpr define(std::string_view text, std::size_t operands, options_table table,
                   semantics computes)
      : builtin_record{Code, text, operands, table, computes} {}

  constexpr define since(std::int32_t version, dtype_set types) && {
    *std::ranges::find(type_versions, 1, &type_version::version) = {version, types};
    return *this;
  }
  constexpr define versioned_by(version_rule rule) && { return form_version = rule, *this; }
  constexpr define with_data_in(std::size_t operand) && { return data_operand = operand, *this; }
  constexpr define copying() && { return copies = true, *this; }
  constexpr define on_booleans() && { return is_logical = true, *this; }
};

template <class... Records> constexpr auto family(const Records&... records) {
  return std::array<const builtin_record*, sizeof...(Records)>{&records...};
}

/// For versions: `Version` if the result has more than four axes.
template <std::int32_t Version>
std::int32_t beyond_four_axes(const builtin_op& op, std::span<const tensor_type>) {
  return op.results[0].rank() > 4 ? Version : 1;
}

/// The operator whose meaning is just this function, on elements of that type.
inline std::optional<builtin> builtin_for(const semantics& function, dtype element) {
  for (const bool is_logical : {element == dtype::boolean, false})
    for (const builtin_record* record : all_records())
      if (record->is_logical == is_logical && record->meaning == function)
        return record->code;
  return std::nullopt;
}

/// Null unless `n` is a built-in operator.
inline const builtin_op* builtin_at(const tensor_graph& g, node_id n) {
  return g.get_if<builtin_op>(n);
}

inline bool has_code(const tensor_graph& g, node_id n, builtin code) {
  return builtin_at(g, n) != nullptr && builtin_at(g, n)->code == code;
}

inline expr make_axes(tensor_graph& g, const int_list& axes) {
  return make_sizes(g, to_dimensions(axes));
}

/// A single dynamic extent is left for the runtime to infer.
inline dimensions reshape_target(dimensions shape) {
  const auto is_dynamic = [](const size_expr& size) { return !size.is_static(); };
  if (std::ranges::count_if(shape, is_dynamic) == 1 && product(shape) != 0)
    *std::ranges::find_if(shape, is_dynamic) = -1;
  return shape;
}

/// A RESHAPE, even to the same shape.
inline expr make_reshape(const expr& x, const dimensions& shape, const grid& kept = {}) {
  return make_builtin(builtin::reshape, x.type().with(shape),
                      {x, make_sizes(x.graph(), reshape_target(shape))}, {},
                      kept ? std::vector<grid>{kept, {}, kept} : std::vector<grid>{});
}

inline expr make_operand(tensor_graph& g, const size_operand& operand) {
  const expr flat = make_sizes(g, operand.sizes);
  if (!operand.shape)
    return flat;
  const lazy_array* known = constant_of(g, flat);
  return known ? make_constant(g, known->get().reshaped(fixed_shape(*operand.shape)))
               : make_reshape(flat, *operand.shape);
}

inline size_operand scalar_operand(const size_expr& size) { return {{size}, dimensions()}; }

/// Adds the instruction on `operands`. `kept` is the quantisation of the first, and of the result.
inline expr make_instruction(const instruction& chosen, const std::vector<tensor_type>& results,
                             std::vector<expr> operands, const grid& kept = {}) {
  tensor_graph& g = operands.at(0).graph();
  std::erase_if(operands, [](const expr& operand) { return !operand.is_present(); });
  for (const size_operand& sizes : chosen.sizes)
    operands.push_back(make_operand(g, sizes));
  if (chosen.scalar)
    operands.push_back(make_scalar(g, results[0].element, *chosen.scalar));
  std::vector<grid> grids(kept ? operands.size() + 1 : 0);
  if (kept)
    grids.front() = grids.back() = kept;
  return {g, g.add(builtin_op{chosen.code, chosen.options, grids, results},
                   values(operands.begin(), operands.end()))};
}

} // namespace detail
} // namespace circle
}
