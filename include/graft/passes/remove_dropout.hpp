// Forwards the input of each dropout that is off, and refuses one that is on.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// dropout(x) → x
inline constexpr rule drop_dropout{
    "drop-dropout", dropout[outer](x), [](auto m) {
      if (m[outer].is_active())
        fail("the dropout is active; call eval() on the model before exporting it");
      return m[x];
    }};

} // namespace rules

struct remove_dropout : functional_rewrite<"remove-dropout", rules::drop_dropout> {
  static constexpr std::string_view summary = "Removes dropout that is off, and refuses any other";
};

}
