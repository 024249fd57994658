// Loading and running .gvk files. It needs Vulkan and FlatBuffers, and neither Boost nor glslang.
#pragma once
#include <graft/vulkan/runtime/buffer.hpp>
#include <graft/vulkan/runtime/device.hpp>
#include <graft/vulkan/runtime/host_runner.hpp>
#include <graft/vulkan/runtime/model.hpp>
#include <graft/vulkan/runtime/pipeline_cache.hpp>
