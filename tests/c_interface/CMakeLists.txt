find_package(Threads REQUIRED)
graft_suite(c_api FOLDERS . USES graft::vulkan_c Threads::Threads)
target_compile_features(test_c_api PRIVATE cxx_std_20)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_compile_definitions(test_c_api PRIVATE GRAFT_TEST_SANITIZED)
endif()

target_compile_options(c_interface PRIVATE -pedantic)
set(example c_interface ${PROJECT_SOURCE_DIR}/examples/c_interface/totals.gvk)
add_test(NAME c_example COMMAND ${example})
set_tests_properties(c_example PROPERTIES FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error"
                     PASS_REGULAR_EXPRESSION [[^device 0: .*
method forward
  input rows: float32\[n, 2\]
  output total: float32\[2\]
first run: 6 60
second run: 12 120
after a reset: 6 60
after restoring: 18 180
]])
set_tests_properties(c_api c_example PROPERTIES ENVIRONMENT ${ignore_driver_leaks})

add_test(NAME c_without_driver COMMAND ${example})
set_tests_properties(c_without_driver PROPERTIES ENVIRONMENT VK_ICD_FILENAMES=missing.json
                     PASS_REGULAR_EXPRESSION "^error 3: .*no Vulkan 1.1 driver is installed")

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  add_test(NAME c_exports COMMAND sh -c
           [["$0" --dynamic --defined-only --portability "$1" | cut -d ' ' -f 1 | LC_ALL=C sort | diff "$2" -]]
           ${CMAKE_NM} $<TARGET_FILE:graft_vulkan_c> ${CMAKE_CURRENT_SOURCE_DIR}/exports.txt)
endif()
