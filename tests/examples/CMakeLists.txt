set(examples ${PROJECT_SOURCE_DIR}/examples)

add_test(NAME logic_optimiser COMMAND logic_optimiser ${examples}/logic/adder.aag adder.aag factoring)
set_tests_properties(logic_optimiser PROPERTIES PASS_REGULAR_EXPRESSION "^44 -> 30 gates, 9 -> 7 levels.*fired")

if(NOT TARGET to_c)
  return()
endif()

graft_suite(examples FOLDERS . USES graft::tensor graftc_passes)
add_custom_command(OUTPUT perceptron.c COMMAND to_c ${examples}/backend/perceptron.graft perceptron.c
                   DEPENDS to_c ${examples}/backend/perceptron.graft)
set_source_files_properties(perceptron.c PROPERTIES HEADER_FILE_ONLY ON)
target_sources(test_examples PRIVATE perceptron.c)
target_include_directories(test_examples PRIVATE ${examples} ${CMAKE_CURRENT_BINARY_DIR})
