# All of the command line that links no compiler.
coral_add_library(CoralCommands LAYER Std
  SOURCES CommandLine.cpp Compare.cpp CompileOptions.cpp Devices.cpp Execution.cpp
          HostFaults.cpp Npy.cpp Outputs.cpp Program.cpp Reflection.cpp Report.cpp Run.cpp
          RunOptions.cpp Scalar.cpp Source.cpp
  LINK CoralRuntime CoralRuntimeSanitizer)
target_include_directories(CoralCommands PUBLIC .)
set_source_files_properties(CommandLine.cpp PROPERTIES
                            COMPILE_DEFINITIONS CORAL_VERSION="${PROJECT_VERSION}")
