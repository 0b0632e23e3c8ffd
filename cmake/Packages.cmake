# `cpack` makes two Debian packages, and a tarball of the component `core`.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME coral)
set(CPACK_PACKAGE_CONTACT "The Coral developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler and runtime for compute shaders")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME coral-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/package/PerGenerator.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

set(CPACK_DEBIAN_CORE_PACKAGE_NAME coral)
set(CPACK_DEBIAN_CORE_DESCRIPTION "The coral command, the C libraries and the Python package.")
set(CPACK_DEBIAN_CORE_PACKAGE_DEPENDS "libc6 (>= 2.36), libgcc-s1, liblz4-1, libstdc++6 (>= 12), libzstd1, zlib1g")
set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS python3-numpy)

set(CPACK_DEBIAN_MLIR_PACKAGE_NAME coral-mlir)
set(CPACK_DEBIAN_MLIR_DESCRIPTION "The MLIR tools, the plugin for mlir-opt and the C++ libraries.")
set(CPACK_DEBIAN_MLIR_PACKAGE_DEPENDS "coral (= ${PROJECT_VERSION}), libllvm22, libmlir-22")
set(CPACK_DEBIAN_MLIR_PACKAGE_RECOMMENDS "libmlir-22-dev, mlir-22-tools")

include(CPack)
