// The JSON that describes a tensor, for weights and for the values of a graph alike.
#pragma once
#include <graft/pt2/container/json.hpp>
#include <graft/pt2/container/stored_tensor.hpp>

namespace graft::inline v0::pt2::detail {

/// A number, or the value that a symbolic one had for the sample inputs.
inline std::int64_t sample_value(json number) {
  const json choice = number.choice();
  if (choice.key() == "as_int")
    return choice.integer();
  if (const auto hint = choice.find("hint"))
    return hint->choice().integer();
  fail("a size or stride depends on data, which is not supported");
}

/// Sizes and strides, without the offset: that of `x[i]` may depend on data.
inline strided_layout sample_layout(json meta) {
  strided_layout layout;
  for (const json size : meta["sizes"])
    layout.sizes.push_back(sample_value(size));
  for (const json stride : meta["strides"])
    layout.strides.push_back(sample_value(stride));
  layout.validate();
  return layout;
}

inline const torch_dtype& dense_dtype(json meta) {
  constexpr std::int64_t strided = 7;
  if (const auto layout = meta.find("layout"); layout && layout->integer() != strided)
    fail("sparse and mkldnn tensors are not supported");
  return dtype_of_code(meta["dtype"].integer());
}

}
