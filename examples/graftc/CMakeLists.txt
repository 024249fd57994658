# The operators, their kernels and the rewrite driver, compiled once. A target that links this gets
# precompiled.hpp in front of each of its sources.
add_library(graftc_precompiled STATIC precompiled.cpp)
target_link_libraries(graftc_precompiled PUBLIC graft::tensor)
target_include_directories(graftc_precompiled PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# By its name and not its path, so that ccache finds it from another clone.
target_precompile_headers(graftc_precompiled PRIVATE <precompiled.hpp>)

# A precompiled header serves only the optimisation level that it was made with.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(graftc_unoptimised_header OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(graftc_unoptimised_header PRIVATE graftc_precompiled)
target_compile_options(graftc_unoptimised_header PRIVATE -O0)
target_precompile_headers(graftc_unoptimised_header PRIVATE <precompiled.hpp>)

function(graftc_use_precompiled target)
  target_link_libraries(${target} PRIVATE graftc_precompiled)
  target_precompile_headers(${target} REUSE_FROM ${graftc_header_owner})
endfunction()

# The shared passes, compiled once for the targets that include precompiled_passes.hpp.
add_library(graftc_passes STATIC precompiled_passes.cpp)
target_link_libraries(graftc_passes PUBLIC graftc_precompiled)
graftc_use_precompiled(graftc_passes)

# Likewise the Circle passes, for those that include precompiled_circle.hpp.
if(TARGET graft::circle)
  add_library(graftc_circle STATIC precompiled_circle.cpp)
  target_link_libraries(graftc_circle PUBLIC graft::circle graftc_passes)
  graftc_use_precompiled(graftc_circle)
endif()

# Likewise the Vulkan passes and backend, for those that include precompiled_vulkan.hpp.
if(TARGET graft::vulkan)
  add_library(graftc_vulkan STATIC precompiled_vulkan_backend.cpp precompiled_vulkan_passes.cpp)
  target_link_libraries(graftc_vulkan PUBLIC graft::vulkan graftc_passes)
  graftc_use_precompiled(graftc_vulkan)
endif()

# The reader takes longest, so it starts at once, while the precompiled header is still being made.
add_library(graftc_reader STATIC pt2.cpp)
target_link_libraries(graftc_reader PRIVATE graft::pt2)

set(commands main.cpp arguments.cpp compile.cpp inspect.cpp interface.cpp model.cpp run.cpp
             targets.cpp verify.cpp)
add_executable(graftc ${commands} passes.cpp)
target_link_libraries(graftc PRIVATE graftc_reader graftc_passes)
# The commands use much the same templates, so they are compiled as one file.
if(GRAFT_UNITY_BUILD)
  set_target_properties(graftc PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
endif()
graftc_use_precompiled(graftc)
set_target_properties(graftc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS graftc)

# A backend is NAME.cpp, and is left out if its dependencies are missing.
foreach(backend circle vulkan)
  if(TARGET graft::${backend})
    string(TOUPPER ${backend} upper)
    target_sources(graftc PRIVATE ${backend}.cpp)
    target_link_libraries(graftc PRIVATE graftc_${backend})
    target_compile_definitions(graftc PRIVATE GRAFTC_WITH_${upper})
  endif()
endforeach()
