set(examples ${PROJECT_SOURCE_DIR}/examples)

add_test(NAME logic_optimiser COMMAND logic_optimiser ${examples}/logic/adder.aag adder.aag factoring)
set_tests_properties(logic_optimiser PROPERTIES PASS_REGULAR_EXPRESSION "^44 -> 16 gates, 9 -> 7 levels.*fired")

add_test(NAME midend_sample COMMAND midend ${examples}/midend/sample.graft fuse-divrem)
set_tests_properties(midend_sample PROPERTIES PASS_REGULAR_EXPRESSION "= divrem.*fired 1 time")

file(GLOB pages CONFIGURE_DEPENDS ${examples}/pages/*.cpp)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  if(TARGET page_${name})
    add_test(NAME page_${name} COMMAND page_${name})
  endif()
endforeach()

if(NOT TARGET to_acme)
  return()
endif()

add_test(NAME to_acme COMMAND sh -c "$<TARGET_FILE:to_acme> \"$0\" acme.circle && grep -q AcmeSwiGLU acme.circle"
                              ${examples}/custom_operator/feed_forward.graft)

# The C that to_c writes becomes an object of the suite.
set(perceptron ${examples}/backend/perceptron.graft)
add_custom_command(OUTPUT perceptron.o COMMAND to_c ${perceptron} perceptron.c
                   COMMAND ${CMAKE_CXX_COMPILER} -x c -Wall -Wextra -Werror -fPIC -c perceptron.c
                   DEPENDS to_c ${perceptron})

graft_suite(examples FOLDERS . USES graft::compiled)
target_sources(test_examples PRIVATE perceptron.o)
target_include_directories(test_examples PRIVATE ${examples})
