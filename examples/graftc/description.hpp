// What a model takes, gives and holds, in one form for every kind of file.
#pragma once
#include <graft/support/size_bindings.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace graftc {

/// Nothing stands for a size that may be dynamic, and of which the file says no more.
using known_shape = std::vector<std::optional<graft::size_expr>>;

/// An input, an output or a piece of state.
struct port {
  std::string name;
  /// Such as "float32".
  std::string element;
  known_shape shape;
  /// The scale and the zero point, if it is quantised with one of each.
  std::optional<std::pair<float, std::int64_t>> quantization{};
};

struct method_description {
  std::string name;
  /// A second name, or empty.
  std::string alias{};
  std::vector<port> inputs{};
  std::vector<port> outputs{};
  std::vector<port> state{};
  std::vector<graft::size_condition> guards{};
};

struct description {
  /// Such as ".tflite".
  std::string format;
  /// What a compiled file says of its maker and its needs, such as {"profile", "portable"}.
  std::vector<std::pair<std::string, std::string>> facts{};
  /// The default one is first.
  std::vector<method_description> methods{};
  std::map<std::string, std::size_t> operators{};
  /// Nothing for an archive whose weights were not read.
  std::optional<std::uint64_t> weight_bytes{};
  /// By the ending of each kind of file, why it cannot be written. Empty for a compiled file.
  std::vector<std::pair<std::string, std::optional<std::string>>> refusals{};
};

template <class Shape> port port_of(std::string name, std::string element, const Shape& shape) {
  return {std::move(name), std::move(element), {shape.begin(), shape.end()}};
}

/// "float32[batch,3]"
std::string type_text(const port& described);
/// The dynamic sizes of the inputs, each once.
std::vector<const graft::size_atom*> symbols_of(const method_description& method);
/// An empty name is that of `forward`, or of the only method. Fails if there is none of that name.
method_description& find_method(description& model, std::string_view name);
/// Gives these inputs these shapes, and every other size what follows from them. Fails if the
/// method does not take them.
void fix_sizes(method_description& method,
               const std::map<std::string, std::vector<std::int64_t>>& shapes);

}
