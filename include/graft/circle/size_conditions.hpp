// What the inputs of a dynamic model must meet. No file can check it, so it is told to the user.
#pragma once
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::circle {

struct size_conditions {
  /// Such as "ids: int64[1,n]", for each dynamic input of `forward`.
  std::vector<std::string> inputs;
  /// Such as "n in 1..512", for each symbol and each guard.
  std::vector<std::string> limits;
};

inline size_conditions size_conditions_of(const tensor::tensor_module& m) {
  const tensor::tensor_graph& g = m.function();
  const values inputs = g.inputs();
  size_conditions found;
  std::vector<const size_atom*> symbols;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const tensor::tensor_type& type = g.type_of(inputs[i]);
    if (!type.is_static())
      found.inputs.push_back(message(escaped(g.input_name(i)), ": ", type));
    for (const size_expr& size : type.shape)
      collect_symbols(size, symbols);
  }
  for (const size_atom* symbol : symbols)
    found.limits.push_back(message(symbol->name, " in ", symbol->range));
  for (const size_condition& guard : tensor::guards_of(g))
    found.limits.push_back(to_string(guard));
  return found;
}

/// One line each.
inline std::string to_string(const size_conditions& conditions) {
  std::string text;
  for (const auto* lines : {&conditions.inputs, &conditions.limits})
    for (const std::string& line : *lines)
      text += line + '\n';
  return text;
}

}
