// Where a tensor lies on the device, and in what form.
#pragma once
#include <graft/support/dtype.hpp>
#include <graft/support/size_expr.hpp>

#include <cstdint>

namespace graft::inline v0::vulkan::detail::glsl {

/// Activations give each element at least a word, so that one invocation can write one element.
inline size_expr activation_bytes(dtype element, const size_expr& count) {
  return count * (size_of(element) < 4 ? 4 : size_of(element));
}

struct place {
  /// A position among the method's buffers.
  std::uint32_t buffer = 0;
  dtype element = dtype::float32;
  size_expr count;
  /// Whether elements of one or two bytes share a word, as in inputs, outputs and weights.
  bool compact = false;
  /// As in `materialize_op`.
  size_expr interleave = 1;
  /// Whether its float32 is stored as float16, by a device that can store one of those alone.
  bool halved = false;

  bool shares_words() const { return compact && size_of(element) < 4; }
  size_expr bytes() const {
    return halved    ? count * 2
           : compact ? count * size_of(element)
                     : activation_bytes(element, count);
  }
  /// The same memory, to the end of its last 16 bytes.
  place as_words() const { return {buffer, dtype::int32, ceil_div(bytes(), 16) * 4}; }

  /// The dtype whose bits are in memory.
  dtype stored_element() const {
    if (compact || size_of(element) >= 4 || element == dtype::boolean)
      return element;
    return is_floating(element) ? dtype::float32 : dtype::int32;
  }
};

}
