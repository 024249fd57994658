# The single header must compile with no other header of ours in reach: as the engine alone, and
# with every part whose libraries are here.
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/single_include/graft.hpp)
  return()
endif()

function(graft_single_header_test name)
  set(target test_single_header_${name})
  add_executable(${target} main.cpp)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/single_include)
  target_link_libraries(${target} PRIVATE Boost::headers)
  foreach(part IN LISTS ARGN)
    if(TARGET graft::${part})
      string(TOUPPER ${part} macro)
      target_compile_definitions(${target} PRIVATE GRAFT_WITH_${macro})
    endif()
  endforeach()
  add_test(NAME single_header_${name} COMMAND ${target})
endfunction()

graft_single_header_test(engine)
graft_single_header_test(whole tensor pt2 circle vulkan)
