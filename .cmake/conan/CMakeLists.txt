# Installs graft for the recipe beside it. As a subproject, graft configures no example and no test.
cmake_minimum_required(VERSION 3.22)
project(graft_package LANGUAGES CXX)

set(GRAFT_INSTALL ON)
set(CMAKE_INSTALL_DATADIR share)
add_subdirectory(graft)

foreach(component IN LISTS GRAFT_COMPONENTS)
  if(NOT TARGET graft::${component})
    message(FATAL_ERROR "The package would lack graft::${component}, for the reason given above")
  endif()
endforeach()
