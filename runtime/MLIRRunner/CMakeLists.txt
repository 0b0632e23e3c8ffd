# What programs lowered from MLIR's gpu dialect call. It needs no MLIR itself.
add_library(libcoral-mlir-runner SHARED CompileObject.cpp EntryPoints.cpp HostMath.cpp Session.cpp)
coral_use_layer(libcoral-mlir-runner Std)
target_link_libraries(libcoral-mlir-runner PRIVATE CoralMathHost CoralRuntime ${CMAKE_DL_LIBS})
target_link_options(libcoral-mlir-runner PRIVATE LINKER:-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(libcoral-mlir-runner PROPERTIES OUTPUT_NAME coral-mlir-runner SOVERSION 0)
