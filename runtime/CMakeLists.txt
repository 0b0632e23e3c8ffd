foreach(dir Core Emulator CPU CUDA Emu NVIDIA)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${dir}/CMakeLists.txt)
    add_subdirectory(${dir})
  endif()
endforeach()

coral_add_library(CoralRuntime LAYER Std SOURCES Registry.cpp
  LINK CoralRuntimeCPU CoralRuntimeCUDA CoralRuntimeNVIDIA)
if(TARGET CoralEmulator)
  target_link_libraries(CoralRuntime PUBLIC CoralRuntimeEmu)
  target_compile_definitions(CoralRuntime PRIVATE CORAL_HAS_EMULATOR)
endif()
