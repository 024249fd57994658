#include "precompiled_circle.hpp"

namespace graft::inline v0 {

GRAFTC_CIRCLE_PASSES(GRAFTC_CIRCLE_PASS)

}
