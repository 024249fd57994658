# Declares graft::compiled, which compiles the stock operators and passes once, and the reader and
# the backends among the given components. It is built only if something links it.
function(graft_add_compiled include_folder)
  set(sources ${include_folder}/graft/compiled)
  add_library(graft_compiled STATIC EXCLUDE_FROM_ALL ${sources}/tensor.cpp ${sources}/passes.cpp)
  add_library(graft::compiled ALIAS graft_compiled)
  target_link_libraries(graft_compiled PUBLIC graft::tensor)
  target_compile_definitions(graft_compiled PUBLIC GRAFT_COMPILED)
  set(headers tensor passes)
  foreach(part pt2 circle vulkan)
    if(part IN_LIST ARGN)
      target_sources(graft_compiled PRIVATE ${sources}/${part}.cpp)
      target_link_libraries(graft_compiled PUBLIC graft::${part})
      list(APPEND headers ${part})
    endif()
  endforeach()

  # Parsing is most of what is left for a program to do. Vulkan's own header is left to those who
  # ask for it, since macros before it choose what it declares.
  list(REMOVE_ITEM headers vulkan)
  list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<graft/\\0.hpp$<ANGLE-R>>")
  target_precompile_headers(graft_compiled INTERFACE ${headers})
endfunction()
