# Read after project(). Debian's header-only packages name /usr/include, where glibc's headers would
# hide those of Windows. CMake leaves an implicit folder off the command line.
list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
