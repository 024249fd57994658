# Compiles each mistake of each source in this folder with COMPILER, and checks that our sentence is
# in the first error, and that this error, with all that leads up to it, fits a screen of 50 lines by
# 120 columns.
cmake_minimum_required(VERSION 3.22)

list(TRANSFORM INCLUDES PREPEND -I)
file(MAKE_DIRECTORY ${WORK})
file(WRITE ${WORK}/engine.hpp "#include <graft/engine.hpp>\n")

# Both compilers find a precompiled header by this name.
set(compile ${COMPILER} -std=c++20 ${INCLUDES})
execute_process(COMMAND ${compile} -x c++-header engine.hpp -o engine.hpp.gch
                WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)

function(check_mistakes source)
  cmake_path(GET source STEM name)
  list(APPEND compile -include engine.hpp -fsyntax-only -Wfatal-errors ${source})
  execute_process(COMMAND ${compile} -DMISTAKE=0 WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)

  file(READ ${source} text)
  string(REGEX MATCHALL "MISTAKE == [0-9]+ +// says: [^\n]+(\n +// names: [^\n]+)?" mistakes "${text}")
  if(NOT mistakes)
    message(FATAL_ERROR "No mistakes were found in ${source}")
  endif()

  foreach(mistake IN LISTS mistakes)
    string(REGEX MATCH "([0-9]+) +// says: ([^\n]+)(\n +// names: (.+))?" _ "${mistake}")
    set(number ${CMAKE_MATCH_1})
    set(sentence ${CMAKE_MATCH_2})
    set(named "${CMAKE_MATCH_4}")
    execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${compile} -DMISTAKE=${number}
                    WORKING_DIRECTORY ${WORK} RESULT_VARIABLE status ERROR_VARIABLE report)

    string(REGEX REPLACE "[^ \n]*/(graft|build_errors)/" "" report "${report}")
    string(REGEX REPLACE "([^\n])" "x" shape "${report}")
    string(REPEAT x 120 full_row)
    string(REPLACE ${full_row} "\n" shape "${shape}")
    string(REGEX MATCHALL "\n" rows "${shape}")
    list(LENGTH rows height)
    message(STATUS "${name} ${number}: ${height} rows: ${sentence}")

    if(status EQUAL 0)
      message(SEND_ERROR "Mistake ${number} of ${name} builds")
    elseif(NOT report MATCHES "error: [^\n]*graft: [^\n]*${sentence}" OR NOT report MATCHES "${named}")
      message(SEND_ERROR "The first error does not say '${sentence}' of '${named}':\n${report}")
    elseif(height GREATER 50)
      message(SEND_ERROR "The first error takes ${height} rows:\n${report}")
    endif()
  endforeach()
endfunction()

file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
foreach(source IN LISTS sources)
  check_mistakes(${source})
endforeach()

execute_process(COMMAND ${COMPILER} -std=c++17 ${INCLUDES} -fsyntax-only -x c++ engine.hpp
                WORKING_DIRECTORY ${WORK} ERROR_VARIABLE report)
string(REGEX MATCHALL "error:" errors "${report}")
list(LENGTH errors count)
if(NOT report MATCHES "graft needs C\\+\\+20" OR count GREATER 2)
  message(SEND_ERROR "C++17 is not refused at once:\n${report}")
endif()
file(REMOVE_RECURSE ${WORK})
