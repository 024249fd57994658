find_package(CLI11 2 REQUIRED CONFIG)
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 REQUIRED)
endif()

# CLI11 is slow to compile, so only this file reads it.
add_library(graftc_arguments STATIC arguments.cpp)
target_link_libraries(graftc_arguments PRIVATE graft::engine CLI11::CLI11)

set(commands main.cpp compile.cpp console.cpp description.cpp inputs.cpp inspect.cpp interface.cpp
             model.cpp npz_writer.cpp run.cpp targets.cpp verify.cpp pt2.cpp)
add_executable(graftc ${commands} passes.cpp reduce.cpp weights.cpp)
target_link_libraries(graftc PRIVATE graftc_arguments)
if(MINGW)
  target_link_libraries(graftc PRIVATE -municode) # It starts at wmain.
endif()
# The commands use much the same templates, so they are compiled as one file.
if(GRAFT_UNITY_BUILD)
  set_target_properties(graftc PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
endif()
if(COMMAND graft_use_compiled) # graft's own build shares one precompiled header among its programs.
  graft_use_compiled(graftc)
else()
  target_link_libraries(graftc PRIVATE graft::compiled)
endif()
set_target_properties(graftc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS graftc)

# A backend is NAME.cpp, and is left out if its dependencies are missing.
foreach(backend circle vulkan)
  if(TARGET graft::${backend})
    string(TOUPPER ${backend} upper)
    target_sources(graftc PRIVATE ${backend}.cpp)
    target_compile_definitions(graftc PRIVATE GRAFTC_WITH_${upper})
  endif()
endforeach()
if(TARGET graft::vulkan)
  add_library(graftc_device_file STATIC device_file.cpp)
  target_link_libraries(graftc_device_file PUBLIC graft::vulkan_runtime nlohmann_json::nlohmann_json)
  target_link_libraries(graftc PRIVATE graftc_device_file)
endif()
