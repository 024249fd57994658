if(TARGET graft::pt2)
  add_subdirectory(graftc)
endif()

graft_stop_optimising()

add_executable(logic_optimiser logic/main.cpp)
target_link_libraries(logic_optimiser PRIVATE graft::engine)

add_executable(midend midend/main.cpp)
target_link_libraries(midend PRIVATE graft::engine)
target_compile_options(midend PRIVATE -Wshadow)

if(TARGET graftc_passes)
  add_executable(to_c backend/main.cpp)
  target_link_libraries(to_c PRIVATE graftc_passes)
  graftc_use_precompiled(to_c)
endif()

if(TARGET graftc_circle)
  add_executable(to_acme custom_operator/main.cpp)
  target_link_libraries(to_acme PRIVATE graftc_circle)
  graftc_use_precompiled(to_acme)
endif()
