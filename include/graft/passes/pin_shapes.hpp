// Gives symbolic sizes the values that the shapes of some inputs imply.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

struct pin_shapes : pass<"pin-shapes"> {
  static constexpr std::string_view summary = "Fixes the dynamic sizes of inputs to given shapes";

  struct options {
    /// By the name of an input of `forward`, or by its position.
    std::map<std::string, int_list> shapes;
  };

  static bool run(tensor_module& m, context<domain>& c) {
    const size_bindings sizes = solve(m.function(), c.options.get<options>());
    if (sizes.empty())
      return false;
    for (auto& function : m.functions)
      function.second = with_sizes(function.second, sizes, c.options);
    return true;
  }

private:
  static const tensor_type& input_type(const tensor_graph& g, const std::string& name) {
    const values inputs = g.inputs();
    std::string known;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (name == g.input_name(i) || name == message(i))
        return g.type_of(inputs[i]);
      known += message(i == 0 ? "; it has " : ", ", g.input_name(i));
    }
    fail("the model has no input '", name, "'", known);
  }

  static size_bindings solve(const tensor_graph& g, const options& wanted) {
    std::vector<size_equation> equations;
    for (const auto& [name, shape] : wanted.shapes) {
      const tensor_type& type = input_type(g, name);
      if (type.rank() != std::ssize(shape))
        fail("input ", name, " is ", type, ", so it cannot have the shape ", list_text(shape));
      for (std::int64_t axis = 0; axis < type.rank(); ++axis)
        equations.push_back(
            {type.size(axis), shape[axis], message("axis ", axis, " of input ", name)});
    }
    return solve_sizes(equations);
  }

  /// No input would give a value to a symbol that a result still held.
  static void check_pinned(const tensor_type& result, const size_bindings& sizes,
                           const tensor_graph& g, node_id n) {
    for (const size_expr& size : result.shape)
      if (substitute(size, sizes) != size)
        fail(g.where(n), " still gives ", result,
             "; an operator with sizes in an attribute that prints itself needs interfaces::sizes");
  }

  static tensor_graph with_sizes(const tensor_graph& g, const size_bindings& sizes,
                                 const option_set& attached) {
    for (const size_condition& guard : guards_of(g))
      if (provably(!substitute(guard, sizes)))
        fail("the sizes ", describe_sizes(sizes), " break the guard ", guard,
             ", under which the model was exported");
    const auto pin = [&](const size_expr& size) { return substitute(size, sizes); };
    tensor_graph fixed = convert(g, [&](conversion<domain>& c, node_id n) {
      const value made = c.to.add(interfaces::map_sizes(g.op(n), pin, attached), c.operands(n));
      for (const value result : c.to.results(made))
        check_pinned(c.to.type_of(result), sizes, g, n);
      c.map(n, made);
    });
    fixed.attributes.erase("guards");
    for (const size_condition& guard : guards_of(g))
      add_guard(fixed, substitute(guard, sizes));
    fixed.attributes.erase(std::string(graft::detail::kept_axes_attribute));
    for (const auto& [size, place] : detail::kept_axes_of(g))
      detail::add_kept_axis(fixed, {substitute(size, sizes), place});
    return fixed;
  }
};

}
