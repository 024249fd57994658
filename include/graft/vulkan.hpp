// The Vulkan backend and its runtime.
#pragma once
#include <graft/vulkan/backend.hpp>
#include <graft/vulkan/pipeline.hpp>
#include <graft/vulkan/runtime.hpp>

#ifdef GRAFT_COMPILED
#include <graft/compiled/vulkan.hpp>
#endif
