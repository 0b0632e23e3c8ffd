# What `cmake --install` installs; docs/installing.md lists it.
#
# No target is listed by hand. Every program and shared library of the product's
# folders goes to the place that it has in the build tree, be that bin/ or a
# private folder under lib/. One that links the shared LLVM belongs to the
# component `mlir`, and the others to `core`.

include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/Coral)
set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staging ${PROJECT_BINARY_DIR}/package)

# coral_list_targets(<result> <folder>...) lists those of the subfolders too.
function(coral_list_targets result)
  set(targets)
  foreach(folder ${ARGN})
    get_directory_property(own DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
    coral_list_targets(inner ${children})
    list(APPEND targets ${own} ${inner})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# Users see CoralDialect as Coral::Dialect, and libcoral as Coral::libcoral.
function(coral_install_target target component destination)
  string(REGEX REPLACE "^Coral" "" name ${target})
  get_property(includes TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${includes}>;$<INSTALL_INTERFACE:include>")
  install(TARGETS ${target} EXPORT ${component} DESTINATION ${destination} COMPONENT ${component})
endfunction()

function(coral_install_binary target folder_property)
  get_target_property(folder ${target} ${folder_property})
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_BINARY_DIR} OUTPUT_VARIABLE destination)
  get_target_property(links ${target} LINK_LIBRARIES)

  # The build tree has the layout of an installation, so one relative run path serves both.
  set(search ${PROJECT_BINARY_DIR}/lib)
  foreach(link ${links})
    if(link IN_LIST targets)
      get_property(place TARGET ${link} PROPERTY LIBRARY_OUTPUT_DIRECTORY)
      list(APPEND search ${place})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES search)
  foreach(place ${search})
    cmake_path(RELATIVE_PATH place BASE_DIRECTORY ${folder})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${place})
  endforeach()
  set_property(TARGET ${target} PROPERTY BUILD_WITH_INSTALL_RPATH ON)

  set(component core)
  if(LLVM IN_LIST links)
    set(component mlir)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  endif()
  coral_install_target(${target} ${component} ${destination})
endfunction()

coral_list_targets(targets dialects lib runtime tools)
foreach(target ${targets})
  get_target_property(type ${target} TYPE)
  get_target_property(is_optional ${target} EXCLUDE_FROM_ALL)
  if(is_optional)
    continue()
  elseif(type STREQUAL EXECUTABLE)
    coral_install_binary(${target} RUNTIME_OUTPUT_DIRECTORY)
  elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
    coral_install_binary(${target} LIBRARY_OUTPUT_DIRECTORY)
  endif()
endforeach()

# The archives for other MLIR projects: CoralIntegration and all that it links.
set(pending CoralIntegration)
set(archives)
while(pending)
  list(POP_FRONT pending target)
  if(target IN_LIST targets AND NOT target IN_LIST archives)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND archives ${target})
      get_property(links TARGET ${target} PROPERTY LINK_LIBRARIES)
      list(APPEND pending ${links})
      coral_install_target(${target} mlir lib/coral)
    endif()
  endif()
endwhile()

foreach(component core mlir)
  install(EXPORT ${component} FILE CoralTargets-${component}.cmake NAMESPACE Coral::
          DESTINATION ${package_folder} COMPONENT ${component})
endforeach()

# core
configure_file(${templates}/CoralConfig.cmake.in ${staging}/CoralConfig.cmake @ONLY)
write_basic_package_version_file(${staging}/CoralConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${staging}/CoralConfig.cmake ${staging}/CoralConfigVersion.cmake
              ${templates}/CoralShaders.cmake ${templates}/CoralWriteHeader.cmake
        DESTINATION ${package_folder} COMPONENT core)

function(coral_install_pkg_config library description)
  configure_file(${templates}/library.pc.in ${staging}/${library}.pc @ONLY)
  install(FILES ${staging}/${library}.pc DESTINATION lib/pkgconfig COMPONENT core)
endfunction()
coral_install_pkg_config(coral "Compiles and runs compute shaders")
coral_install_pkg_config(coral-runtime "Runs compiled compute shaders")

install(DIRECTORY include/coral-c DESTINATION include COMPONENT core)
install(DIRECTORY python/coral DESTINATION lib/python3/dist-packages COMPONENT core
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs examples DESTINATION share/doc/coral COMPONENT core USE_SOURCE_PERMISSIONS)
install(FILES LICENSE DESTINATION share/doc/coral RENAME copyright COMPONENT core)
install(FILES README.md DESTINATION share/doc/coral COMPONENT core OPTIONAL)

# mlir
install(DIRECTORY include/coral/Conversion include/coral/Dialect include/coral/Integration
                  ${CORAL_DIALECT_INCLUDES}
        DESTINATION include/coral COMPONENT mlir FILES_MATCHING PATTERN *.h PATTERN *.h.inc)
install(DIRECTORY dialects/Coral/IR/ DESTINATION include/coral/Dialect COMPONENT mlir
        FILES_MATCHING PATTERN *.td)
install(DIRECTORY ${CORAL_REFERENCE_FOLDER} DESTINATION share/doc/coral/docs COMPONENT mlir)
