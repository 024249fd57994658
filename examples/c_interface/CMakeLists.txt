add_executable(c_interface main.c)
set_target_properties(c_interface PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(c_interface PRIVATE graft::vulkan_c)
