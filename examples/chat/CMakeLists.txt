add_executable(chat_vulkan vulkan_steps.cpp)
target_link_libraries(chat_vulkan PRIVATE graft::vulkan_runtime)
