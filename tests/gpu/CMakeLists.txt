add_library(gpu_division MODULE division_library.cpp)
target_link_libraries(gpu_division PRIVATE graft::vulkan_runtime ${CMAKE_DL_LIBS})
target_compile_options(gpu_division PRIVATE -fno-sanitize=all)
target_link_options(gpu_division PRIVATE -fno-sanitize=all)
set_target_properties(gpu_division PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME gpu_division COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on.sh gpu-division
           $<TARGET_FILE:graftc> run ${PROJECT_SOURCE_DIR}/tests/vulkan/sample.gvk)
  set_tests_properties(gpu_division PROPERTIES PASS_REGULAR_EXPRESSION "Shaders divide as on a GPU")

  # Mesa's CPU driver, listed as MoltenVK is.
  add_test(NAME portability_driver COMMAND graftc devices)
  set_tests_properties(portability_driver PROPERTIES PASS_REGULAR_EXPRESSION "0: llvmpipe"
                       ENVIRONMENT VK_ICD_FILENAMES=${CMAKE_CURRENT_SOURCE_DIR}/portability_driver.json)
endif()

add_executable(shader_statistics EXCLUDE_FROM_ALL shader_statistics.cpp)
target_include_directories(shader_statistics PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(shader_statistics PRIVATE graftc_device_file)
set_target_properties(shader_statistics PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
