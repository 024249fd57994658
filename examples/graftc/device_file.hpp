// A device's description as JSON, in the Vulkan Profiles form that `vulkaninfo --json` writes.
#pragma once
#include <graft/vulkan/runtime/device_info.hpp>

#include <filesystem>
#include <string>

namespace graftc {

/// It holds what `native_profile` reads.
std::string device_json(const graft::vulkan::device_info& info);

/// Fails, naming the file, if it is no such description.
graft::vulkan::device_info read_device_file(const std::filesystem::path& path);

}
