// Runs a module with the reference kernels.
#pragma once
#include <graft/ir/evaluate.hpp>
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::tensor {

/// Gives the values that a function's size symbols take. Fails unless the inputs meet its
/// signature, its size ranges and `guards`.
inline size_bindings bind_sizes(const tensor_graph& g, std::span<const array> inputs,
                                std::span<const size_condition> guards) {
  const values declared = g.inputs();
  if (inputs.size() != declared.size()) {
    std::string signature;
    for (std::size_t i = 0; i < declared.size(); ++i)
      signature += message(i == 0 ? " (" : ", ", g.input_name(i), ": ", g.type_of(declared[i]));
    fail("the model takes ", declared.size(), declared.size() == 1 ? " input" : " inputs",
         signature, signature.empty() ? "" : ")", ", but got ", inputs.size());
  }
  std::vector<size_equation> equations;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const tensor_type& wanted = g.type_of(declared[i]);
    const tensor_type given = type_of(inputs[i]);
    const std::string name = message("input ", i, " (", g.input_name(i), ")");
    const auto suits = [](const size_expr& a, const size_expr& b) {
      return !a.is_static() || a == b;
    };
    if (given.element != wanted.element ||
        !std::equal(wanted.shape.begin(), wanted.shape.end(), given.shape.begin(),
                    given.shape.end(), suits))
      fail(name, " is ", given, ", but the model expects ", wanted);
    for (std::int64_t axis = 0; axis < wanted.rank(); ++axis)
      equations.push_back(
          {wanted.size(axis), inputs[i].size(axis), message("axis ", axis, " of ", name)});
  }
  size_bindings sizes = solve_sizes(equations);
  for (const size_condition& guard : guards)
    check_guard(guard, sizes);
  return sizes;
}

/// Likewise, for the function's own guards.
inline size_bindings bind_sizes(const tensor_graph& g, std::span<const array> inputs) {
  return bind_sizes(g, inputs, guards_of(g));
}

/// Runs a module with the reference kernels, and keeps its state from one run to the next. A run
/// that fails leaves the state as it was.
class interpreter {
public:
  explicit interpreter(tensor_module program) : program_(std::move(program)) {
    for (const auto& [name, g] : program_.functions)
      guards_[name] = guards_of(g);
  }

  /// Fails if the module has no such method, if the inputs do not suit it, or if an operator does.
  std::vector<array> run(std::vector<array> inputs, std::string_view method = "forward") {
    state_.sizes = bind_sizes(program_.function(method), inputs, guards_[std::string(method)]);
    state_.next.clear();
    std::vector<array> outputs = evaluate(program_, method, std::move(inputs), state_);
    for (auto& [name, data] : state_.next)
      state_.current[name] = std::move(data);
    return outputs;
  }

  /// The buffers that runs have set, by name.
  const std::map<std::string, array>& state() const { return state_.current; }
  /// Gives every buffer its first value again.
  void reset_state() { state_.current.clear(); }

private:
  tensor_module program_;
  std::map<std::string, std::vector<size_condition>> guards_;
  run_state state_;
};

}
