// State that outlives a run, and the in-place writes that remove-mutation takes out.
#pragma once
#include <graft/tensor/interfaces.hpp>

namespace graft::inline v0::tensor {

/// A parameter or buffer, as it was when the run began. All functions of a module share the names.
struct state_op {
  static constexpr op_signature signature{.name = "state", .pure = true};
  BOOST_HANA_DEFINE_STRUCT(state_op, (std::string, name), (lazy_array, initial));

  tensor_type infer() const { return initial.type(); }
  array evaluate(tensor_evaluation& run) const {
    const auto found = run.state().current.find(name);
    return found != run.state().current.end() ? found->second : initial.get();
  }
};

/// Gives a `state` its value for the next run.
struct set_state_op {
  static constexpr op_signature signature{.name = "set_state", .operands = 1};
  BOOST_HANA_DEFINE_STRUCT(set_state_op, (std::string, name));

  static void infer(const tensor_type&) {}
  void evaluate(tensor_evaluation& run, const array& x) const { run.state().next[name] = x.copy(); }
};

/// Makes row-major storage that holds `initial`, and gives a reference to it. Only `load`, `store`
/// and `view_like` operators may use a reference.
struct variable_op {
  static constexpr op_signature signature{.name = "variable", .operands = 1};

  static tensor_type infer(const tensor_type& initial) { return initial; }
  static array evaluate(const array& initial) { return initial.variable(); }
};

namespace detail {

inline array referent(array reference) {
  if (!reference.is_variable())
    fail("the operand is no view of a variable");
  return reference;
}

} // namespace detail

/// What a reference holds now.
struct load_op {
  static constexpr op_signature signature{.name = "load", .operands = 1};

  static tensor_type infer(const tensor_type& reference) { return reference; }
  static array evaluate(const array& reference) { return detail::referent(reference).copy(); }
};

/// Writes through a reference.
struct store_op {
  static constexpr op_signature signature{.name = "store", .operands = 2};

  static void infer(const tensor_type& reference, const tensor_type& x) {
    check_type(&x, reference, "the stored value");
  }
  static void evaluate(const array& reference, const array& x) {
    detail::referent(reference).assign(x.is_variable() ? x.copy() : x);
  }
};

/// `source`, cast and broadcast to the type of `target`.
struct copy_op {
  static constexpr op_signature signature{.name = "copy", .operands = 2, .pure = true};

  static tensor_type infer(const tensor_type& target, const tensor_type& source) {
    check_expandable(source.shape, target.shape);
    return target;
  }
  static array evaluate(const array& target, const array& source) {
    return source.to(target.element()).expanded(target.shape());
  }
};

/// This header's operators, for a `registry`.
using state_operators = list<state_op, set_state_op, variable_op, load_op, store_op, copy_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<state_op> state;
inline constexpr op<set_state_op> set_state;
inline constexpr op<variable_op> variable;
inline constexpr op<load_op> load;
inline constexpr op<store_op> store;
inline constexpr op<copy_op> copy;
/// @}
} // namespace words::inline objects

}
