find_package(SPIRV-Tools REQUIRED CONFIG)

coral_add_library(CoralImportSPIRV LAYER MLIR
  SOURCES Arithmetic.cpp Body.cpp Builtins.cpp Composites.cpp ConstantArrays.cpp Constants.cpp
          ControlFlow.cpp Debugging.cpp Extended.cpp Functions.cpp Globals.cpp Import.cpp
          Instructions.cpp Memory.cpp Module.cpp Objects.cpp Subgroups.cpp Synchronization.cpp
          Types.cpp Validate.cpp
  LINK CoralDebugFormat CoralImportCommon SPIRV-Tools-static)
