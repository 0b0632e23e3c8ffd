find_package(SPIRV-Tools REQUIRED CONFIG)
find_package(SPIRV-Tools-opt REQUIRED CONFIG)
# Coral uses the parser's own classes, which change between releases.
find_package(glslang 12 REQUIRED CONFIG)

coral_add_library(CoralImportGLSL LAYER MLIR
  SOURCES Declarations.cpp Glslang.cpp Import.cpp NoOptimizer.cpp Parser.cpp
  LINK CoralImportSPIRV glslang::SPIRV glslang::glslang-default-resource-limits)

# Deriving from those classes takes the options that glslang was built with.
set_source_files_properties(Glslang.cpp NoOptimizer.cpp Parser.cpp PROPERTIES
  COMPILE_OPTIONS -fno-rtti
  COMPILE_DEFINITIONS ENABLE_HLSL
  SKIP_PRECOMPILE_HEADERS ON)
