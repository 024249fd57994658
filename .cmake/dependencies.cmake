# Finds what graft's targets may need, for the source tree and for an installed package alike.
# A target that the host project already has is used as it is.

if(NOT TARGET Boost::headers)
  find_package(Boost 1.74 QUIET CONFIG)
endif()

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 QUIET)
endif()

# Only its headers are used, and its package files differ from one version to the next.
find_path(GRAFT_FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h)
if(GRAFT_FLATBUFFERS_INCLUDE_DIR AND NOT TARGET graft::flatbuffers)
  add_library(graft::flatbuffers INTERFACE IMPORTED)
  target_include_directories(graft::flatbuffers INTERFACE ${GRAFT_FLATBUFFERS_INCLUDE_DIR})
endif()

if(NOT TARGET Vulkan::Vulkan)
  find_package(Vulkan 1.1 QUIET)
endif()

find_package(Threads QUIET) # Also for glslang, whose package file forgets it.
if(TARGET Vulkan::Vulkan AND NOT TARGET glslang::glslang)
  find_package(glslang QUIET CONFIG)
endif()

# Sets `result` to those of the given targets that do not exist.
function(graft_missing_targets result)
  set(missing)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      list(APPEND missing ${target})
    endif()
  endforeach()
  set(${result} "${missing}" PARENT_SCOPE)
endfunction()
