// Describing a model that has been read, and asking a description.
#include "graftc.hpp"

#include <graft/passes/methods.hpp>

namespace graftc {
namespace {

using namespace graft::tensor;

/// Each weight counts once, however many functions use it.
std::uint64_t weight_bytes(const tensor_module& m) {
  tensor_graph all;
  std::set<const lazy_array*> distinct;
  for (const auto& [name, g] : m.functions)
    for (const graft::node_id n : g.schedule()) {
      const auto* held = g.get_if<state_op>(n);
      if (const lazy_array* data = held != nullptr ? &held->initial : constant_of(g, {n, 0}))
        distinct.insert(constant_of(all, make_constant(all, *data)));
    }
  std::uint64_t bytes = 0;
  for (const lazy_array* data : distinct)
    bytes += data->byte_count();
  return bytes;
}

graft::size_bindings solve_shapes(const method_description& method,
                                  const std::map<std::string, int_list>& shapes) {
  std::vector<graft::size_equation> equations;
  for (const auto& [name, shape] : shapes) {
    const port& input = method.inputs[find_input(method.inputs, name)];
    if (shape.size() != input.shape.size())
      fail("input ", name, " is ", type_text(input), ", so it cannot have the shape ",
           list_text(shape));
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      equations.push_back({input.shape[axis].value_or(shape[axis]), shape[axis],
                           message("axis ", axis, " of input ", name)});
  }
  return solve_sizes(equations);
}

} // namespace

port port_of(std::string name, const tensor_type& type) {
  return port_of(std::move(name), message(type.element), type.shape);
}

method_description describe(const std::string& name, const tensor_graph& g) {
  method_description method{.name = name, .alias = alias_of(g), .guards = guards_of(g)};
  for (const graft::value v : g.inputs())
    method.inputs.push_back(port_of(g.input_name(method.inputs.size()), g.type_of(v)));
  for (const graft::value v : g.outputs())
    method.outputs.push_back(port_of(g.output_name(method.outputs.size()), g.type_of(v)));
  using graft::captures::outer, graft::captures::x;
  for (const auto write : matches(g, words::set_state[outer](x)))
    method.state.push_back(port_of(write[outer].name, write.type(x)));
  return method;
}

description describe(const tensor_module& m) {
  description model{.format = {}, .operators = count_operators(m), .weight_bytes = weight_bytes(m)};
  for (const std::string& name : methods_of(m))
    model.methods.push_back(describe(name, m.function(name)));
  return model;
}

description describe(std::string format, model_summary summary) {
  return {.format = std::move(format),
          .methods = std::move(summary.methods),
          .operators = std::move(summary.operators),
          .weight_bytes = summary.weight_bytes};
}

std::string type_text(const port& described) {
  std::string sizes;
  for (const std::optional<graft::size_expr>& size : described.shape)
    sizes += message(sizes.empty() ? "" : ",", size ? to_string(*size) : "?");
  return message(described.element, '[', sizes, ']');
}

std::vector<const graft::size_atom*> symbols_of(const method_description& method) {
  std::vector<const graft::size_atom*> symbols;
  for (const port& input : method.inputs)
    for (const std::optional<graft::size_expr>& size : input.shape)
      if (size)
        collect_symbols(*size, symbols);
  return symbols;
}

method_description& find_method(description& model, std::string_view name) {
  if (name.empty() && model.methods.size() == 1)
    return model.methods.front();
  for (const auto member : {&method_description::name, &method_description::alias})
    for (method_description& method : model.methods)
      if (method.*member == (name.empty() ? "forward" : name))
        return method;
  std::string known;
  for (const method_description& method : model.methods)
    known += message(known.empty() ? "" : ", ", method.name);
  fail(name.empty() ? "the model has several methods" : message("the model has no method ", name),
       "; --method picks one of ", known);
}

void fix_sizes(method_description& method, const std::map<std::string, int_list>& shapes) {
  const graft::size_bindings sizes = solve_shapes(method, shapes);
  for (graft::size_condition& guard : method.guards) {
    if (provably(!substitute(guard, sizes)) || sizes.size() == symbols_of(method).size())
      check_guard(guard, sizes);
    guard = substitute(guard, sizes);
  }
  std::erase_if(method.guards, [](const graft::size_condition& guard) { return provably(guard); });
  for (std::vector<port>* ports : {&method.inputs, &method.outputs})
    for (port& each : *ports)
      for (std::optional<graft::size_expr>& size : each.shape)
        size = size ? std::optional(substitute(*size, sizes)) : size;
}

}
