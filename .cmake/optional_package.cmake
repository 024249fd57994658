# `find_package(PACKAGE ... QUIET)` for a package that may be broken. An error in a package file ends
# the whole configuration, as Debian's glslang-dev does without glslang-tools. So another CMake
# process loads the file first.
function(graft_find_optional package)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/graft-probe)
  set(script "cmake_minimum_required(VERSION 3.22)\n")
  foreach(name CMAKE_TOOLCHAIN_FILE CMAKE_CXX_COMPILER CMAKE_BUILD_TYPE CMAKE_MAKE_PROGRAM CMAKE_SYSROOT
               CMAKE_PREFIX_PATH CMAKE_MODULE_PATH CMAKE_FIND_ROOT_PATH
               CMAKE_DISABLE_FIND_PACKAGE_${package} ${package}_DIR ${package}_ROOT)
    if(${name})
      string(APPEND script "set(${name} [[${${name}}]] CACHE STRING \"\" FORCE)\n")
    endif()
  endforeach()
  list(JOIN ARGN " " arguments)
  file(WRITE ${probe}/CMakeLists.txt "${script}project(probe CXX)\nfind_package(Threads QUIET)\n"
       "message(STATUS graft-probe-loads)\nfind_package(${package} ${arguments} QUIET)\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${probe} -B ${probe}/build -G ${CMAKE_GENERATOR} -U*_DIR
                  RESULT_VARIABLE status OUTPUT_VARIABLE progress ERROR_VARIABLE report)

  if(status EQUAL 0 OR NOT progress MATCHES graft-probe-loads)
    find_package(${package} ${ARGN} QUIET)
  else()
    file(WRITE ${probe}/${package}.log "${report}")
    message(STATUS "graft: the package ${package} is broken; ${probe}/${package}.log says how")
  endif()
endfunction()
