add_library(CoralPlugin MODULE Plugin.cpp)
coral_use_layer(CoralPlugin MLIR)
target_compile_definitions(CoralPlugin PRIVATE CORAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(CoralPlugin PRIVATE CoralIntegration MLIR LLVM)
target_link_options(CoralPlugin PRIVATE LINKER:-z,defs)
set_target_properties(CoralPlugin PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/coral)
