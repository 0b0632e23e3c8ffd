foreach(dir Core DRM AMDGPU Emulator CPU CUDA Emu Nouveau NVCompute NVIDIA Sanitizer CAPI
            MLIRRunner Shim)
  add_subdirectory(${dir})
endforeach()

coral_add_library(CoralRuntime LAYER Std SOURCES Registry.cpp
  LINK CoralRuntimeAMDGPU CoralRuntimeCPU CoralRuntimeCUDA CoralRuntimeEmu CoralRuntimeNouveau
       CoralRuntimeNVIDIA)
