find_package(CLI11 2 QUIET CONFIG)
if(TARGET graft::pt2 AND TARGET graft::compiled AND CLI11_FOUND)
  add_subdirectory(graftc)
else()
  message(STATUS "graft: graftc is left out, since it needs graft::pt2, graft::compiled and CLI11")
endif()

graft_stop_optimising()

add_executable(logic_optimiser logic/main.cpp)
target_link_libraries(logic_optimiser PRIVATE graft::engine)

add_executable(midend midend/main.cpp)
target_link_libraries(midend PRIVATE graft::engine)
target_compile_options(midend PRIVATE -Wshadow)

# The whole programs that the manual shows.
file(GLOB pages CONFIGURE_DEPENDS pages/*.cpp)
list(FILTER pages EXCLUDE REGEX "/tensor_pass\\.cpp$")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_executable(page_${name} ${page})
  target_link_libraries(page_${name} PRIVATE graft::engine)
endforeach()

if(TARGET graft::compiled AND TARGET graft::pt2)
  add_executable(page_tensor_pass pages/tensor_pass.cpp)
  graft_use_compiled(page_tensor_pass)
endif()

if(TARGET graft::compiled)
  add_executable(to_c backend/main.cpp)
  graft_use_compiled(to_c)
endif()

if(TARGET graft::compiled AND TARGET graft::circle)
  add_executable(to_acme custom_operator/main.cpp)
  graft_use_compiled(to_acme)
endif()
