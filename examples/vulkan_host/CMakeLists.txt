# The runtime alone: neither Boost nor glslang.
add_executable(vulkan_host main.cpp)
target_link_libraries(vulkan_host PRIVATE graft::vulkan_runtime)
