// Where the elements of an array lie. Strides count elements.
#pragma once
#include <graft/tensor/shape.hpp>

namespace graft::inline v0::tensor {

/// The strides of a row-major array. Fails if one overflows.
inline int_list dense_strides(const int_list& shape) {
  int_list strides(shape.size(), 1);
  for (std::size_t i = shape.size(); i > 1; --i)
    strides[i - 2] = checked_multiply(strides[i - 1], shape[i - 1]);
  return strides;
}

namespace detail {

/// The strides under which the same elements have the shape `wanted`, if there are any. Each new
/// axis must lie within a run of old axes that step evenly through memory.
inline std::optional<int_list> reshaped_strides(const int_list& shape, const int_list& strides,
                                                const int_list& wanted) {
  int_list result(wanted.size(), 0);
  std::size_t old = shape.size();
  std::int64_t run = 1;
  std::int64_t step = 0;
  for (std::size_t i = wanted.size(); i-- > 0;) {
    while (run % wanted[i] != 0) {
      if (shape[--old] == 1)
        continue;
      if (run == 1)
        step = strides[old];
      else if (strides[old] != step * run)
        return std::nullopt;
      run *= shape[old];
    }
    result[i] = step;
    step *= wanted[i];
    run /= wanted[i];
  }
  return result;
}

} // namespace detail

}
