// What the inputs of a dynamic model must meet. No file can check it, so it is told to the user.
#pragma once
#include <graft/circle/profiles/capabilities.hpp>
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::circle {

struct size_conditions {
  /// Such as "ids: int64[1,n]", for each dynamic input of `forward`.
  std::vector<std::string> inputs;
  /// Such as "n in 1..512", for each symbol and each guard.
  std::vector<std::string> limits;
};

namespace detail {

/// The name of a method's metadata entry of the kind "sizes" or "outputs".
inline std::string metadata_name(std::string_view kind, std::string_view method) {
  return method == "forward" ? message("graft.", kind) : message("graft.", kind, '.', method);
}

/// The type of each output, on a line of its own.
inline std::string output_types_of(const tensor::tensor_graph& g) {
  std::string text;
  for (const value v : g.outputs())
    text += message(g.type_of(v), '\n');
  return text;
}

inline size_conditions conditions_of(const tensor::tensor_graph& g) {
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

/// With each symbol at a few thousand, or as near as its range allows.
inline double bytes_when_large(const tensor::tensor_type& type) {
  constexpr std::int64_t large = 1 << 12;
  auto bytes = static_cast<double>(size_of(type.element));
  for (const size_expr& size : type.shape) {
    std::vector<const size_atom*> symbols;
    collect_symbols(size, symbols);
    size_bindings sizes;
    for (const size_atom* symbol : symbols)
      sizes[symbol->name] = std::clamp(large, symbol->range.low, symbol->range.high);
    try {
      bytes *= static_cast<double>(value_of(size, sizes));
    } catch (const error&) { // A guard would have turned those sizes away.
      return 0;
    }
  }
  return bytes;
}

} // namespace detail

/// Those of `forward`.
inline size_conditions size_conditions_of(const tensor::tensor_module& m) {
  return detail::conditions_of(m.function());
}

/// The largest of the tensors that the ranges let reach 2^31 bytes, which no runtime takes.
inline std::optional<tensor::tensor_type> unbounded_tensor_of(const tensor::tensor_module& m) {
  std::optional<tensor::tensor_type> largest;
  double most = -1;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      for (const value v : g.results(n)) {
        const tensor::tensor_type& type = g.type_of(v);
        const auto width = static_cast<std::int64_t>(size_of(type.element));
        if (type.is_static() || type.count().range().high < detail::byte_limit / width)
          continue;
        // A tensor that is only padded a little is not worth its longer formula.
        if (const double bytes = detail::bytes_when_large(type); bytes > 1.1 * most) {
          most = bytes;
          largest = type;
        }
      }
  return largest;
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
