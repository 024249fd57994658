# graftc's own objects, with planted.cpp in the place of passes.cpp.
add_executable(graftc_planted planted.cpp "$<FILTER:$<TARGET_OBJECTS:graftc>,EXCLUDE,/passes\\.cpp>")
target_link_libraries(graftc_planted PRIVATE $<TARGET_PROPERTY:graftc,LINK_LIBRARIES>)
target_include_directories(graftc_planted PRIVATE ${PROJECT_SOURCE_DIR}/examples/graftc)
graft_use_compiled(graftc_planted)

add_test(NAME graftc COMMAND ${CMAKE_COMMAND} -DGRAFTC=$<TARGET_FILE:graftc>
         -DPLANTED=$<TARGET_FILE:graftc_planted> -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch
         "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" -DWITH_CIRCLE=$<TARGET_EXISTS:graft::circle>
         -DWITH_VULKAN=$<TARGET_EXISTS:graft::vulkan> -DON_WINDOWS=$<PLATFORM_ID:Windows>
         -P ${CMAKE_CURRENT_SOURCE_DIR}/commands.cmake)
set_tests_properties(graftc PROPERTIES ENVIRONMENT
    LSAN_OPTIONS=print_suppressions=0:suppressions=${PROJECT_SOURCE_DIR}/tests/vulkan/foreign_leaks.txt)
