// What a file declares of a model, which can be read without compiling or running it.
#pragma once
#include <graft/support/size_bindings.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace graft::inline v0::tensor {

/// An input, an output or a piece of state.
struct port_summary {
  std::string name;
  /// Such as "float32". It is text, since a file from elsewhere may have a type that graft lacks.
  std::string element;
  /// Nothing stands for a size that may be dynamic, and of which the file says no more.
  std::vector<std::optional<size_expr>> shape;
  /// The scale and the zero point, if it is quantised with one of each.
  std::optional<std::pair<float, std::int64_t>> quantization{};
};

/// A method's signature.
struct method_summary {
  std::string name;
  /// A second name, or empty.
  std::string alias{};
  std::vector<port_summary> inputs{};
  std::vector<port_summary> outputs{};
  /// The buffers that it writes, where the file tells them from its weights.
  std::vector<port_summary> state{};
  /// What its dynamic sizes must meet, beside their ranges.
  std::vector<size_condition> guards{};
};

/// What `pt2::summarize` and `circle::summarize` return.
struct model_summary {
  /// The program that wrote the file, if the file names it.
  std::string producer{};
  std::vector<method_summary> methods{};
  /// How often each occurs, by the name that it has in the file's format.
  std::map<std::string, std::size_t> operators{};
  /// Nothing if the weights were not read.
  std::optional<std::uint64_t> weight_bytes{};
};

}
