// Include this in the place of <graft/vulkan.hpp>, to use the one copy of the Vulkan passes and of
// the default backend.
#pragma once
#include "precompiled_vulkan_passes.hpp"

#include <graft/vulkan.hpp>

extern template struct graft::vulkan::backend<>;
