# A project that takes graft from the folder GRAFT, in the way that WAY names.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL "subdirectory")
  add_subdirectory(${GRAFT} graft)
elseif(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(graft GIT_REPOSITORY file://${GRAFT} GIT_TAG main)
  FetchContent_MakeAvailable(graft)
elseif(WAY STREQUAL "package")
  find_package(graft 0.1 REQUIRED COMPONENTS engine ${PARTS} PATHS ${GRAFT} NO_DEFAULT_PATH)
endif()

# The graph is made in a shared library that exports nothing else, and is rewritten outside it.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_library(producer SHARED producer.cpp)
target_link_libraries(producer PUBLIC graft::engine)
target_compile_options(producer PUBLIC -fno-rtti -Wall -Wextra -Werror)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE producer)
