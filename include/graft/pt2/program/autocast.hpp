// Inside `torch.autocast`, operators convert their operands, and the exported graph does not say
// so.
#pragma once
#include <graft/pt2/call.hpp>

namespace graft::inline v0::pt2::detail {

/// The operators that autocast runs in half precision. It only ever widens for the others.
inline bool runs_in_half(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"_convolution", "addbmm",   "addmm",         "addmv",
       "addr",         "baddbmm",  "bmm",           "einsum",
       "gru",          "gru_cell", "linalg_matmul", "linalg_vecdot",
       "linear",       "lstm",     "lstm_cell",     "matmul",
       "mm",           "mv",       "prelu",         "scaled_dot_product_attention",
       "tensordot"});
  return name.starts_with("conv") || std::find(names.begin(), names.end(), name) != names.end();
}

/// The dtype that the archive gives the result tells which conversion took place.
inline void autocast(std::string_view name, std::vector<argument>& arguments, dtype result) {
  if (!is_floating(result) || (result != dtype::float32 && !runs_in_half(name)))
    return;
  for (argument& passed : arguments)
    for (datum& entry : passed.items)
      if (auto* tensor = std::get_if<operand>(&entry))
        if (!tensor->is_number && is_floating(tensor->value.element()))
          tensor->value = tensor->value.cast(result);
}

}
