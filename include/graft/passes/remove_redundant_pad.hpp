// Drops pads of width zero, and merges pads of one value.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// pad(x, 0, 0) → x
inline constexpr rule drop_pad{"drop-pad", where(pad(x), keeps_type), x};

inline constexpr auto same_fill = guard<"both fill with the same constant">([](auto m) {
  return m[inner].mode == pad_mode::constant && m[outer].mode == pad_mode::constant &&
         attribute_traits<double>::equal(m[inner].fill, m[outer].fill);
});

// pad(pad(x, a), b) → pad(x, a + b)
inline constexpr rule merge_pads{"merge-pads", where(pad[outer](pad[inner](x)), same_fill),
                                 [](auto m) {
                                   pad_op both = m[outer];
                                   for (std::size_t axis = 0; axis < both.before.size(); ++axis) {
                                     both.before[axis] += m[inner].before[axis];
                                     both.after[axis] += m[inner].after[axis];
                                   }
                                   return m.make(both, x);
                                 }};

} // namespace rules

struct remove_redundant_pad
    : functional_rewrite<"remove-redundant-pad", rules::drop_pad, rules::merge_pads> {
  static constexpr std::string_view summary = "Drops empty pads, and merges pads of one value";
};

}
