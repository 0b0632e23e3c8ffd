coral_add_library(CoralRuntimeWorker LAYER Std SOURCES Worker.cpp LINK CoralRuntimeCore)

# Objects, not an archive: nothing in the shared libraries refers to them.
add_library(CoralCAPI OBJECT Devices.cpp Launches.cpp)
coral_use_layer(CoralCAPI Std)
target_link_libraries(CoralCAPI PUBLIC CoralRuntime CoralRuntimeWorker)

# A shared library that exports the C interface and nothing else.
function(coral_add_c_library target file)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE CoralCAPI)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} SOVERSION 0)
  target_link_options(${target} PRIVATE LINKER:-z,defs
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
endfunction()

coral_add_c_library(libcoral-runtime coral-runtime)
