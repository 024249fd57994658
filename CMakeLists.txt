cmake_minimum_required(VERSION 3.22)
project(graft VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Graph rewriting with compile-time patterns, and a tensor compiler built on it")

option(GRAFT_INSTALL "Install graft's headers and package files" ${PROJECT_IS_TOP_LEVEL})
include(GNUInstallDirs)
include(.cmake/dependencies.cmake)
include(.cmake/compiled.cmake)
include(.cmake/vulkan_c.cmake)
graft_with_prerequisites(graft_wanted ${GRAFT_COMPONENTS})
graft_find_dependencies(${graft_wanted})

# Declares graft::NAME, a header-only target that brings its dependencies and no flags.
function(graft_layer name)
  if(NOT DEFINED graft_needs_of_${name})
    message(FATAL_ERROR "graft has no component ${name}. GRAFT_COMPONENTS may name ${graft_components}")
  endif()
  graft_missing_targets(missing ${graft_needs_of_${name}})
  if(missing)
    list(JOIN missing ", " missing)
    message(STATUS "graft: graft::${name} is left out for lack of ${missing}")
    return()
  endif()
  add_library(graft_${name} INTERFACE)
  add_library(graft::${name} ALIAS graft_${name})
  set_target_properties(graft_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(graft_${name} INTERFACE cxx_std_20)
  target_include_directories(graft_${name} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(graft_${name} INTERFACE ${graft_needs_of_${name}})
  if(GRAFT_INSTALL)
    install(TARGETS graft_${name} EXPORT graft-targets)
  endif()
endfunction()

set(graft_declared)
foreach(component IN LISTS graft_wanted)
  if(NOT component IN_LIST graft_built_components)
    graft_layer(${component})
  endif()
  if(TARGET graft_${component})
    list(APPEND graft_declared ${component})
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_compile_options(-Wall -Wextra -Werror)
endif()
if(compiled IN_LIST graft_wanted AND TARGET graft::tensor)
  graft_add_compiled(${PROJECT_SOURCE_DIR}/include ${graft_declared})
endif()
if(vulkan_c IN_LIST graft_wanted AND TARGET graft::vulkan_runtime)
  graft_add_vulkan_c(${PROJECT_SOURCE_DIR}/include)
endif()

if(GRAFT_INSTALL)
  include(.cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(NOT TARGET graft::engine)
  message(FATAL_ERROR "graft needs Boost 1.74 or later (libboost-graph-dev on Debian)")
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# For the example in C. It comes before any folder, since it resets the ending of precompiled headers.
if(TARGET graft::vulkan_c)
  enable_language(C)
endif()

option(GRAFT_UNITY_BUILD "Compile each test suite, and graftc's commands, as one file" ON)

# A target that links graft::compiled would precompile the headers for itself. Ours share two that
# are smaller: one for each optimisation level.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(owner graft_header graft_unoptimised_header)
  if(TARGET graft::compiled)
    add_library(${owner} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
    get_target_property(parts graft_compiled LINK_LIBRARIES)
    target_link_libraries(${owner} PRIVATE ${parts})
    target_compile_definitions(${owner} PRIVATE GRAFT_COMPILED)
    target_compile_options(${owner} PRIVATE $<$<STREQUAL:${owner},graft_unoptimised_header>:-O0>)
    # By its name and not its path, so that ccache finds it from another clone.
    target_precompile_headers(${owner} PRIVATE <graft/tensor.hpp>)
  endif()
endforeach()
set(graft_header_owner graft_header)

function(graft_use_compiled target)
  target_link_libraries(${target} PRIVATE graft::compiled)
  target_precompile_headers(${target} REUSE_FROM ${graft_header_owner})
endfunction()

# For the targets that follow in this folder. Optimising them takes far longer than running them.
macro(graft_stop_optimising)
  if(CMAKE_BUILD_TYPE STREQUAL "Release")
    add_compile_options(-O0)
    set(graft_header_owner graft_unoptimised_header)
  endif()
endmacro()

add_subdirectory(examples)

if(TARGET graft::vulkan_runtime)
  add_subdirectory(examples/vulkan_host)
  add_subdirectory(examples/chat)
endif()

if(TARGET graft::vulkan_c)
  set_target_properties(graft_vulkan_c PROPERTIES EXCLUDE_FROM_ALL OFF)
  install(TARGETS graft_vulkan_c OPTIONAL) # Building graftc alone still makes a package.
  add_subdirectory(examples/c_interface)
  # The C++ flags may ask for a sanitizer, whose runtime must be linked into the program.
  set_target_properties(c_interface PROPERTIES LINKER_LANGUAGE CXX)
endif()

enable_testing()
add_subdirectory(tests)
include(.cmake/package.cmake)
