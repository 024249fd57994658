# A project in C alone that takes the C interface from the folder GRAFT, in the way that WAY names.
# Its program is the example, main.c.
cmake_minimum_required(VERSION 3.22)
project(c_consumer LANGUAGES C)

set(GRAFT_COMPONENTS vulkan_c)
if(WAY STREQUAL "subdirectory")
  add_subdirectory(${GRAFT} graft)
elseif(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(graft GIT_REPOSITORY file://${GRAFT} GIT_TAG main)
  FetchContent_MakeAvailable(graft)
elseif(WAY STREQUAL "package")
  find_package(graft 0.1 REQUIRED COMPONENTS vulkan_c PATHS ${GRAFT} NO_DEFAULT_PATH)
endif()

add_executable(c_consumer main.c)
target_link_libraries(c_consumer PRIVATE graft::vulkan_c)
