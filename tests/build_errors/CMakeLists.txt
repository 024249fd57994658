# With the build's own compiler. CI has a g++ build and a clang build.
add_test(NAME build_errors
         COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
                 "-DINCLUDES=$<TARGET_PROPERTY:graft_engine,INTERFACE_INCLUDE_DIRECTORIES>"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
