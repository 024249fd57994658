# Installs the headers, and the package files for `find_package(graft)`.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/graft)

# Before 1.0, a new minor version may break its users.
write_basic_package_version_file(graft-config-version.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/graft TYPE INCLUDE)
install(EXPORT graft-targets NAMESPACE graft:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_LIST_DIR}/graft-config.cmake
              ${CMAKE_CURRENT_LIST_DIR}/compiled.cmake
              ${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake
              ${CMAKE_CURRENT_LIST_DIR}/optional_package.cmake
              ${CMAKE_CURRENT_LIST_DIR}/vulkan_c.cmake
              ${PROJECT_BINARY_DIR}/graft-config-version.cmake
        DESTINATION ${package_folder})
