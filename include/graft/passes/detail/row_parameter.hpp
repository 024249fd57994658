// Recognises the vector that a layer adds to, or multiplies with, each row of its result.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor::rules {

/// A bias or a gain, and not an activation that happens to have one row.
inline bool is_row_parameter(const tensor_graph& g, value parameter, const tensor_type& rows) {
  const tensor_type& type = g.type_of(parameter);
  if (type.rank() == 0 || type.rank() > rows.rank() || type.shape.back() != rows.shape.back())
    return false;
  return constant_of(g, parameter) != nullptr ? type.count() == rows.shape.back()
                                              : type.rank() == 1 && rows.rank() > 1;
}

inline constexpr auto c_is_row_parameter = guard<"c has one value for each column of inner">(
    [](auto m) { return is_row_parameter(m.graph(), m[c], m.type(inner)); });

/// A row parameter as a vector.
inline value as_vector(const expr& parameter) {
  return parameter.reshape({parameter.shape().back()});
}

}
