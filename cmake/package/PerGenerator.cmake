# cpack reads this once for each generator.

# The tarball needs no LLVM installed, so it leaves out the component that does.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  set(CPACK_INSTALL_CMAKE_PROJECTS "${build_folder}" Coral core /)
endif()
