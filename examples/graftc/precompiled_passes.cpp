#include "precompiled_passes.hpp"

namespace graft::inline v0 {

GRAFTC_PASSES(GRAFTC_PASS)

}
