# The native part of the Python package. It takes graft in as any other project would.
cmake_minimum_required(VERSION 3.22)
project(graftc_python LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
add_subdirectory(../.. graft EXCLUDE_FROM_ALL)
find_package(CLI11 2 QUIET CONFIG)
if(NOT (TARGET graft::pt2 AND TARGET graft::circle AND TARGET graft::vulkan AND CLI11_FOUND))
  message(FATAL_ERROR "A library that graftc needs is missing. On Debian and Ubuntu, run:\n"
          "  apt install libboost-graph-dev libcli11-dev libflatbuffers-dev nlohmann-json3-dev "
          "libvulkan-dev glslang-dev glslang-tools spirv-tools")
endif()
set(GRAFT_UNITY_BUILD ON)
add_subdirectory(../graftc command)

# With a Vulkan loader beside them, both start on a machine that has none.
set(native graftc/_native)
set_target_properties(graftc graft_vulkan_c PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS graftc graft_vulkan_c DESTINATION ${native} COMPONENT python)
file(REAL_PATH ${Vulkan_LIBRARY} loader)
install(FILES ${loader} RENAME libvulkan.so.1 DESTINATION ${native} COMPONENT python)

# The notices of the other people's code in those three files, from the packages that it came from.
function(install_notice file name)
  if(EXISTS ${file})
    install(FILES ${file} RENAME ${name}.txt DESTINATION graftc/third_party COMPONENT python)
  else()
    message(WARNING "${file} is missing. Add the notice of ${name} before you pass the wheel on.")
  endif()
endfunction()
foreach(package glslang-dev libcli11-dev libflatbuffers-dev libvulkan1 nlohmann-json3-dev spirv-tools)
  install_notice(/usr/share/doc/${package}/copyright ${package})
endforeach()
install_notice(/usr/share/common-licenses/Apache-2.0 Apache-2.0)
