cmake_minimum_required(VERSION 3.22)
project(engine_bench LANGUAGES CXX)

add_subdirectory(../.. graft)
find_library(MLIR_LIBRARY NAMES MLIR PATHS ${LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
find_library(LLVM_LIBRARY NAMES LLVM PATHS ${LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)

add_executable(engine_bench main.cpp graft_side.cpp mlir_side.cpp)
target_compile_options(engine_bench PRIVATE -O2 -DNDEBUG -Wall -Wextra -Werror)
target_include_directories(engine_bench SYSTEM PRIVATE ${LLVM_PREFIX}/include)
target_link_libraries(engine_bench PRIVATE graft::engine ${MLIR_LIBRARY} ${LLVM_LIBRARY})
