cmake_minimum_required(VERSION 3.22)
project(graft VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Graph rewriting with compile-time patterns, and a tensor compiler built on it")

# Declares graft::NAME, a header-only target that brings the given dependencies and no flags.
function(graft_layer name)
  add_library(graft_${name} INTERFACE)
  add_library(graft::${name} ALIAS graft_${name})
  target_compile_features(graft_${name} INTERFACE cxx_std_20)
  target_include_directories(graft_${name} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(graft_${name} INTERFACE ${ARGN})
endfunction()

find_package(Boost 1.74 REQUIRED CONFIG)
graft_layer(engine Boost::headers)
graft_layer(tensor graft::engine)

find_package(nlohmann_json 3.10 QUIET)
if(nlohmann_json_FOUND)
  graft_layer(pt2 graft::tensor nlohmann_json::nlohmann_json)
endif()

find_path(GRAFT_FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h)
if(GRAFT_FLATBUFFERS_INCLUDE_DIR)
  graft_layer(circle graft::tensor)
  target_include_directories(graft_circle SYSTEM INTERFACE ${GRAFT_FLATBUFFERS_INCLUDE_DIR})
endif()

find_package(Vulkan 1.1 QUIET)
if(GRAFT_FLATBUFFERS_INCLUDE_DIR AND Vulkan_FOUND)
  graft_layer(vulkan_runtime Vulkan::Vulkan)
  target_include_directories(graft_vulkan_runtime SYSTEM INTERFACE ${GRAFT_FLATBUFFERS_INCLUDE_DIR})
  find_package(Threads REQUIRED) # Also for glslang, whose package file forgets it.
  find_package(glslang CONFIG QUIET)
endif()
if(TARGET graft::vulkan_runtime AND glslang_FOUND)
  graft_layer(vulkan graft::tensor graft::vulkan_runtime Threads::Threads glslang::glslang
              glslang::SPIRV glslang::glslang-default-resource-limits)
else()
  message(STATUS "graft: the Vulkan backend is left out; it needs FlatBuffers, Vulkan and glslang")
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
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
