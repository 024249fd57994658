// What a model takes, gives and holds, in one form for every kind of file.
#pragma once
#include <graft/tensor/summary.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace graftc {

using port = graft::tensor::port_summary;
using method_description = graft::tensor::method_summary;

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

description describe(std::string format, graft::tensor::model_summary summary);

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
