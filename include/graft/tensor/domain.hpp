// Tensors as a domain of the engine.
#pragma once
#include <graft/pipeline/pass.hpp>
#include <graft/rewrite/replacement.hpp>
#include <graft/tensor/compare.hpp>
#include <graft/tensor/guards.hpp>
#include <graft/tensor/lazy_array.hpp>

#include <random>

namespace graft::inline v0::tensor {

/// No operator writes in place, so nodes may be merged, moved and dropped.
struct functional : property<"functional"> {};

/// What the operators of one run share.
struct run_state {
  size_bindings sizes;
  /// The values that earlier runs gave to `state` operators.
  std::map<std::string, array> current;
  /// Those that this run gives them.
  std::map<std::string, array> next;
};

/// The `Domain` of tensor graphs: a value has a `tensor_type`, and holds an `array` in a run.
struct domain {
  using type = tensor_type;
  using data = array;
  using state = run_state;
  using needs = list<functional>;

  static void validate(const type& inferred) { check_shape(inferred.shape); }

  static void check_attribute(std::string_view name, std::string_view text) {
    if (name == graft::detail::guards_attribute)
      graft::detail::parse_guards(text);
    else if (name == graft::detail::kept_axes_attribute)
      graft::detail::parse_kept_axes(text);
  }

  /// Fails unless `given` has the type. Symbols that are still free take their values from it.
  static void check(const type& wanted, const array& given, run_state& run) {
    bool suits = wanted.element == given.element() && wanted.rank() == given.rank();
    for (std::int64_t axis = 0; suits && axis < given.rank(); ++axis) {
      if (!wanted.size(axis).is_static())
        graft::detail::solve_linear({wanted.size(axis), given.size(axis), message("axis ", axis)},
                                    run.sizes);
      suits = !provably_different(substitute(wanted.size(axis), run.sizes), given.size(axis));
    }
    if (!suits)
      fail("expected ", wanted, ", but got ", type_of(given), run.sizes.empty() ? "" : ", where ",
           describe_sizes(run.sizes));
  }

  /// Floats from -2 to 2, or small integers. A symbol has the same small value in every sample.
  static array sample(const type& wanted, std::mt19937_64& random) {
    std::vector<const size_atom*> symbols;
    for (const size_expr& size : wanted.shape)
      collect_symbols(size, symbols);
    size_bindings sizes;
    for (const size_atom* symbol : symbols) {
      const auto small = static_cast<std::int64_t>(2 + hash_text(symbol->name) % 4);
      sizes[symbol->name] = std::clamp(small, symbol->range.low, symbol->range.high);
    }
    const int_list shape = fixed_shape(wanted.shape, sizes);
    std::vector<double> numbers(product(shape));
    for (double& number : numbers)
      number = is_floating(wanted.element)
                   ? static_cast<double>(random() >> 11) * 0x1p-51 - 2
                   : static_cast<double>(random() % (is_integer(wanted.element) ? 4 : 2));
    return array::of(shape, std::move(numbers)).to(wanted.element);
  }

  static std::optional<std::string> differs(const array& a, const array& b) {
    return difference(a, b);
  }

  // These two are defined in fold.hpp.
  static inline value constant(graph<domain>& g, const type&, array data);
  static inline replacement fold(graph<domain>& g, node_id n);
};

/// The engine's templates for tensors.
/// @{
using tensor_graph = graph<domain>;
using tensor_module = graph_module<domain>;
using tensor_operation = operation<domain>;
using tensor_evaluation = evaluation<domain>;
/// @}

/// Each element of the result depends only on the operands' elements at that position, after
/// broadcasting.
struct elementwise : trait<"elementwise"> {};
/// The result's elements are copies.
struct data_movement : trait<"data-movement"> {};
/// Applied to a reference, it gives a reference to the same storage.
struct view_like : trait<"view"> {};
/// It widens stored weights, so it is never folded.
struct decompresses : trait<"decompresses"> {};

namespace detail {

/// The operator of `n`, for a caller that knows which it is.
template <class Op> const Op& op_at(const tensor_graph& g, node_id n) {
  const Op* op = g.get_if<Op>(n);
  if (op == nullptr)
    fail(g.where(n), " is taken for ", Op::signature.name);
  return *op;
}

} // namespace detail

/// The sizes as they are in this run.
inline std::int64_t actual(const tensor_evaluation& run, const size_expr& size) {
  return value_of(size, run.state().sizes);
}
inline int_list actual(const tensor_evaluation& run, const dimensions& shape) {
  return fixed_shape(shape, run.state().sizes);
}

/// Records a condition that the sizes of the function's inputs must meet.
inline void add_guard(tensor_graph& g, const size_condition& guard) {
  if (provably(guard))
    return;
  std::string& guards = g.attributes[std::string(graft::detail::guards_attribute)];
  const std::string text = to_string(guard, symbol_ranges::shown);
  if (message("; ", guards, "; ").find(message("; ", text, "; ")) == std::string::npos)
    guards += message(guards.empty() ? "" : "; ", text);
}

/// The conditions that `add_guard` has recorded for the function.
inline std::vector<size_condition> guards_of(const tensor_graph& g) {
  const auto found = g.attributes.find(graft::detail::guards_attribute);
  return graft::detail::parse_guards(found == g.attributes.end() ? std::string_view()
                                                                 : found->second);
}

namespace detail {

inline std::vector<graft::detail::kept_axis> kept_axes_of(const tensor_graph& g) {
  const auto found = g.attributes.find(graft::detail::kept_axes_attribute);
  return graft::detail::parse_kept_axes(found == g.attributes.end() ? std::string_view()
                                                                    : found->second);
}

/// Its guard must be added too.
inline void add_kept_axis(tensor_graph& g, graft::detail::kept_axis axis) {
  if (provably_different(axis.size, 1))
    return;
  std::erase(axis.place, ';');
  g.attributes[std::string(graft::detail::kept_axes_attribute)] +=
      message(to_string(axis.size, symbol_ranges::shown), " @ ", axis.place, ';');
}

/// For a format that cannot check a guard, and so would give a result of another rank than PyTorch.
inline void refuse_kept_axes(const tensor_graph& g, std::string_view runtime) {
  for (const auto& [size, place] : kept_axes_of(g))
    fail("the model cannot be written for ", runtime, ":\n  squeeze", place.empty() ? "" : " at ",
         escaped(place), ": it drops the dynamic axis ", size,
         " when that is 1, which the file cannot check; name only the axes to drop with "
         "squeeze(dim), or fix the size with --shape");
}

} // namespace detail

}
