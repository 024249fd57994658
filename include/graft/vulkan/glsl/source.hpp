// Lets dispatches whose shaders differ only in sizes share one shader, since compiling shaders is
// most of a model's start-up. The sizes that differ become push constants.
#pragma once
#include <graft/vulkan/glsl/library.hpp>
#include <graft/vulkan/runtime/program.hpp>

namespace graft::inline v0::vulkan::detail::glsl {

/// A shader whose shareable sizes are macros that are not defined yet.
struct shader_template {
  /// What comes before the push constants.
  std::string head;
  /// How many of those hold dynamic sizes.
  std::size_t sizes = 0;
  /// What comes between them and the library.
  std::string bindings;
  library_parts library;
  std::vector<std::string> macros;
  std::string body;

  auto operator<=>(const shader_template&) const = default;
};

/// One for each macro of a template.
using numbers = std::vector<std::int64_t>;

struct shared_source {
  std::string text;
  /// For each further push constant, its value in each use.
  std::vector<numbers> pushed;
};

/// One shader for several values of the macros. Nothing if it takes too many push constants.
inline std::optional<shared_source> shared_by(const shader_template& form,
                                              const std::vector<numbers>& uses) {
  shared_source made;
  std::string defines;
  for (std::size_t i = 0; i < form.macros.size(); ++i) {
    numbers values;
    for (const numbers& use : uses)
      values.push_back(use[i]);
    std::string text = integer_literal(dtype::int32, values[0]);
    if (std::ranges::count(values, values[0]) != std::ssize(values)) {
      const std::size_t at = std::ranges::find(made.pushed, values) - made.pushed.begin();
      if (form.sizes + at == most_parameters)
        return std::nullopt;
      if (at == made.pushed.size())
        made.pushed.push_back(std::move(values));
      text = message("size", form.sizes + at);
    }
    defines += message("#define ", form.macros[i], ' ', text, '\n');
  }
  made.text =
      form.head + "layout(push_constant) uniform Pushed {\n  int iteration;\n  uint dispatch;\n";
  for (std::size_t i = 0; i < form.sizes + made.pushed.size(); ++i)
    made.text += message("  int size", i, ";\n");
  made.text += message("};\n", form.bindings, form.library.text(), defines, form.body);
  return made;
}

}
