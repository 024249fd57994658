cmake_minimum_required(VERSION 3.22)
project(graft VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Graph rewriting with compile-time patterns, and a tensor compiler built on it")

option(GRAFT_INSTALL "Install graft's headers and package files" ${PROJECT_IS_TOP_LEVEL})
include(GNUInstallDirs)
include(.cmake/dependencies.cmake)

# Declares graft::NAME, a header-only target that brings the given dependencies and no flags.
function(graft_layer name)
  graft_missing_targets(missing ${ARGN})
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
  target_link_libraries(graft_${name} INTERFACE ${ARGN})
  if(GRAFT_INSTALL)
    install(TARGETS graft_${name} EXPORT graft-targets)
  endif()
endfunction()

graft_layer(engine Boost::headers)
graft_layer(tensor graft::engine)
graft_layer(pt2 graft::tensor nlohmann_json::nlohmann_json)
graft_layer(circle graft::tensor graft::flatbuffers)
graft_layer(vulkan_runtime graft::flatbuffers Vulkan::Vulkan Threads::Threads)
graft_layer(vulkan graft::tensor graft::vulkan_runtime glslang::glslang glslang::SPIRV
            glslang::glslang-default-resource-limits)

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
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Werror)

add_subdirectory(examples)

if(TARGET graft::vulkan_runtime)
  add_subdirectory(examples/vulkan_host)
endif()

enable_testing()
add_subdirectory(tests)
include(.cmake/package.cmake)
