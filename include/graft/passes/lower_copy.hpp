// Replaces a copy over a whole tensor by its source.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// copy(x, y) → expand(cast(y, dtype of x), shape of x)
inline constexpr rule copy_is_its_source{
    "copy-is-its-source", copy(x, y),
    [](auto m) -> value { return expr_of(m, y).cast(m.type(x).element).expand(m.type(x).shape); }};

} // namespace rules

struct lower_copy : functional_rewrite<"lower-copy", rules::copy_is_its_source> {
  static constexpr std::string_view summary = "Turns a copy into its source, cast and expanded";
};

}
