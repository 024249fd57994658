// Erases assertions on data. Ranges and guards of sizes belong to the signature, and stay.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

// assertion(test) → nothing
inline constexpr rule drop_assertion{"drop-assertion", assertion(any), erased};

} // namespace rules

struct remove_assertions : functional_rewrite<"remove-assertions", rules::drop_assertion> {
  static constexpr std::string_view summary = "Erases assertions, and what only fed them";
};

}
