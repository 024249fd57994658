# `cpack` in the build folder makes a .tar.gz, and on Debian and Ubuntu also a .deb.
set(CPACK_GENERATOR TGZ)
find_program(GRAFT_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(GRAFT_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The graft project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libboost-graph-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "nlohmann-json3-dev, libflatbuffers-dev, libvulkan-dev, glslang-dev, glslang-tools, spirv-tools")
include(CPack)
