# Declares graft::vulkan_c, the shared library libgraft_vulkan with the Vulkan runtime's C interface.
# It is built only if something links it, and asks nothing of its users but a C compiler.
function(graft_add_vulkan_c include_folder)
  add_library(graft_vulkan_c SHARED EXCLUDE_FROM_ALL ${include_folder}/graft/compiled/vulkan_c.cpp)
  add_library(graft::vulkan_c ALIAS graft_vulkan_c)
  target_link_libraries(graft_vulkan_c PRIVATE graft::vulkan_runtime)
  target_include_directories(graft_vulkan_c INTERFACE ${include_folder})
  set_target_properties(graft_vulkan_c PROPERTIES OUTPUT_NAME graft_vulkan DEFINE_SYMBOL GRAFT_VK_EXPORTS
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

  # Hidden visibility leaves the standard library's templates exported.
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(script ${CMAKE_CURRENT_BINARY_DIR}/graft_vulkan.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: graft_vk_*; local: *; };\n")
    target_link_options(graft_vulkan_c PRIVATE LINKER:--version-script=${script})
  endif()
endfunction()
