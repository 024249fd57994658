#include "precompiled_vulkan_passes.hpp"

namespace graft::inline v0 {

GRAFTC_VULKAN_PASSES(GRAFTC_VULKAN_PASS)

}
