// The functions that shaders may call. The compiler drops those that a shader does not, but it
// takes as long to read them as to compile a small one, so a shader says which parts it needs.
#pragma once
#include <graft/vulkan/glsl/scalars.hpp>
#include <graft/vulkan/shaders/embedded.hpp>

namespace graft::inline v0::vulkan::detail::glsl {

struct library_parts {
  /// Arithmetic in 64 bits, which integer division and the checks of indices use too.
  bool integers = false;
  /// The elementary functions: exponentials, angles, powers and remainders.
  bool elementary = false;
  /// It brings all the others.
  bool doubles = false;

  void add_type(dtype element) {
    integers |= scalar_of(element) == scalar::long_integer;
    doubles |= element == dtype::float64;
  }

  std::string text() const {
    const auto generic = [](std::string_view type) {
      return message("#define REAL ", type, '\n', shaders::real_functions.text, "#undef REAL\n");
    };
    return message("#define ELEMENTARY ", elementary || doubles ? "1\n" : "0\n",
                   integers || doubles ? shaders::integer_functions.text : "",
                   shaders::float_functions.text, doubles ? shaders::double_functions.text : "",
                   generic("float"), doubles ? generic("double") : "");
  }

  auto operator<=>(const library_parts&) const = default;
};

}
