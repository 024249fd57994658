// Gives symbolic sizes the values that the shapes of some inputs imply.
#pragma once
#include <graft/passes/rules.hpp>

#include <boost/hana/for_each.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// Substitutes the bindings in an attribute, or in all those of an operator.
template <class Attribute> void pin(Attribute& attribute, const size_bindings& sizes) {
  if constexpr (std::is_same_v<Attribute, size_expr>)
    attribute = substitute(attribute, sizes);
  else if constexpr (std::is_same_v<Attribute, tensor_type>)
    pin(attribute.shape, sizes);
  else if constexpr (std::is_same_v<Attribute, dimensions> ||
                     std::is_same_v<Attribute, std::vector<tensor_type>>)
    for (auto& item : attribute)
      pin(item, sizes);
  else if constexpr (operator_type<Attribute>)
    boost::hana::for_each(boost::hana::accessors<Attribute>(),
                          [&](auto member) { pin(boost::hana::second(member)(attribute), sizes); });
}

/// The operators whose attributes hold sizes.
using sized_operators =
    list<input_op<domain>, iota_op, sym_size_op, reshape_op, expand_op, slice_op, update_slice_op,
         pad_op, top_k_op, resize_op, cond_op, opaque_op<domain>>;

template <class... Ops>
tensor_operation pinned(const tensor_operation& op, const size_bindings& sizes, list<Ops...>) {
  tensor_operation result = op;
  const auto pin_as = [&]<class Op>(const Op* attributes) {
    if (attributes == nullptr)
      return;
    Op changed = *attributes;
    pin(changed, sizes);
    result = changed;
  };
  (pin_as(op.get_if<Ops>()), ...);
  return result;
}

} // namespace detail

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
      function.second = with_sizes(function.second, sizes);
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

  /// No input would give a value to a symbol that an operator still held.
  static void check_pinned(const tensor_operation& op, const size_bindings& sizes,
                           const tensor_graph& g, node_id n) {
    text_writer text;
    op.fields().print(text);
    const std::string symbols = '\n' + text.definitions();
    for (const auto& binding : sizes)
      if (symbols.find(message("\nlet ", binding.first, " = ")) != std::string::npos)
        fail(g.where(n), " holds the size ", binding.first,
             ", but is not one of the operators whose sizes can be pinned");
  }

  static tensor_graph with_sizes(const tensor_graph& g, const size_bindings& sizes) {
    for (const size_condition& guard : guards_of(g))
      if (provably(!substitute(guard, sizes)))
        fail("the sizes ", describe_sizes(sizes), " break the guard ", guard,
             ", under which the model was exported");
    tensor_graph fixed = convert(g, [&](conversion<domain>& c, node_id n) {
      const tensor_operation op = detail::pinned(g.op(n), sizes, detail::sized_operators{});
      check_pinned(op, sizes, g, n);
      c.map(n, c.to.add(op, c.operands(n)));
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
