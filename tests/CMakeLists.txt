find_package(doctest QUIET)
if(NOT doctest_FOUND)
  message(STATUS "graft: doctest was not found, so the tests are left out")
  return()
endif()

graft_stop_optimising()

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One program, test_NAME, from every source in the given folders. A unity build compiles them as
# one file, so their helpers need distinct names.
function(graft_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "FOLDERS;USES")
  list(TRANSFORM suite_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${suite_FOLDERS})
  if(NOT sources)
    return()
  endif()
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ${GRAFT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(test_${name} PRIVATE test_main ${suite_USES})
  if(graft::compiled IN_LIST suite_USES)
    graft_use_compiled(test_${name})
  endif()
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

graft_suite(project FOLDERS project USES graft::engine)

graft_suite(engine FOLDERS ir match rewrite pipeline USES graft::engine)
add_subdirectory(build_errors)

graft_suite(midend FOLDERS midend USES graft::engine)
target_include_directories(test_midend PRIVATE ${PROJECT_SOURCE_DIR}/examples)

foreach(part saturation proofs termination reduction)
  graft_suite(${part} FOLDERS ${part} USES graft::engine)
  if(TARGET test_${part})
    target_include_directories(test_${part} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  endif()
endforeach()

add_executable(test_strict_host hosts/strict.cpp)
target_link_libraries(test_strict_host PRIVATE graft::engine)
target_include_directories(test_strict_host PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_options(test_strict_host PRIVATE -fno-exceptions -fno-rtti -Wshadow)
add_test(NAME strict_host COMMAND test_strict_host)

# The tests of files once more, on the fallback for other systems.
add_executable(test_portable_files support/files.cpp)
target_link_libraries(test_portable_files PRIVATE test_main graft::engine)
target_compile_definitions(test_portable_files PRIVATE GRAFT_NO_SYSTEM_CALLS)
add_test(NAME portable_files COMMAND test_portable_files)

if(TARGET graft::compiled)
  graft_suite(tensor FOLDERS support tensor USES graft::compiled)
  graft_suite(passes FOLDERS passes USES graft::compiled)
  # It tests what names mean without the other files' using-directives.
  set_source_files_properties(passes/own_mistakes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(TARGET graft::compiled AND TARGET graft::circle)
  graft_suite(circle FOLDERS circle USES graft::compiled)

  # The threads also get a fresh process.
  find_package(Threads REQUIRED)
  graft_suite(pt2 FOLDERS pt2 threads USES graft::compiled Threads::Threads)
  add_test(NAME threads COMMAND test_pt2 --source-file=*/threads/* WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(threads PROPERTIES FAIL_REGULAR_EXPRESSION " 0 passed")
elseif(TARGET graft::compiled AND TARGET graft::pt2)
  graft_suite(pt2 FOLDERS pt2 USES graft::compiled)
endif()

add_subdirectory(examples)

if(TARGET graftc)
  add_subdirectory(graftc)
endif()

set(ignore_driver_leaks
    LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/vulkan/foreign_leaks.txt)

if(TARGET graft::vulkan_c)
  add_subdirectory(c_interface)
endif()

if(TARGET graftc AND TARGET graft::vulkan)
  find_package(SPIRV-Tools REQUIRED CONFIG)
  graft_suite(vulkan FOLDERS vulkan backends USES graft::compiled SPIRV-Tools-static ${CMAKE_DL_LIBS})
  add_test(NAME vulkan_host COMMAND vulkan_host ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/sample.gvk)
  set_tests_properties(vulkan_host PROPERTIES PASS_REGULAR_EXPRESSION "^y: 11 21 30\n"
                       FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
  set_tests_properties(vulkan vulkan_host PROPERTIES ENVIRONMENT ${ignore_driver_leaks})
  add_subdirectory(gpu)
  add_test(NAME vulkan_without_driver COMMAND graftc run ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/sample.gvk)
  set_tests_properties(vulkan_without_driver PROPERTIES ENVIRONMENT VK_ICD_FILENAMES=missing.json
                       PASS_REGULAR_EXPRESSION "no Vulkan 1.1 driver is installed")
endif()

# Sources that only scripts build, listed so that clang-tidy reads them too.
foreach(source ../bench/engine/graft_side.cpp ../bench/engine/main.cpp ../bench/prove/main.cpp
               ../bench/saturate/main.cpp build_errors/mistakes.cpp
               vendoring/consumer/main.cpp vendoring/consumer/producer.cpp fuzz/parsers.cpp
               fuzz/mutator.cpp)
  if(TARGET graft::vulkan AND TARGET graft::pt2)
    string(MAKE_C_IDENTIFIER lint_${source} target)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${target} PRIVATE graft::vulkan graft::pt2)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  endif()
endforeach()
