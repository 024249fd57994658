#include "precompiled.hpp"

namespace graft::inline v0 {

// clang-format off
GRAFTC_OPERATORS(GRAFTC_OPERATOR)
GRAFTC_RUN_RULES
GRAFTC_RUN_PASSES
// clang-format on

}
