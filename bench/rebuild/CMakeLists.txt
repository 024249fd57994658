# One program twice: on the headers alone, and on graft::compiled.
cmake_minimum_required(VERSION 3.22)
project(rebuild LANGUAGES CXX)

set(GRAFT_COMPONENTS pt2 circle compiled)
add_subdirectory(../.. graft)

add_executable(header_only ${CMAKE_BINARY_DIR}/program.cpp)
target_link_libraries(header_only PRIVATE graft::pt2 graft::circle)

add_executable(compiled ${CMAKE_BINARY_DIR}/program.cpp)
target_link_libraries(compiled PRIVATE graft::compiled)
