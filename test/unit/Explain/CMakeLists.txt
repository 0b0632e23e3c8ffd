coral_add_unittest(ExplainTests LAYER Std SOURCES MemoryModelTest.cpp OccupancyTest.cpp
                   LINK CoralBinary CoralReport)

# NVIDIA's own calculator is a header of the CUDA toolkit. Without it, its test is skipped.
find_program(CORAL_NVCC nvcc HINTS ${PROJECT_SOURCE_DIR}/.tools/nvcc/bin)
file(REAL_PATH "${CORAL_NVCC}" nvcc)
cmake_path(GET nvcc PARENT_PATH bin)
find_path(CORAL_CUDA_INCLUDE cuda_occupancy.h HINTS ${bin}/.. /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include)
if(CORAL_CUDA_INCLUDE)
  target_include_directories(ExplainTests SYSTEM PRIVATE ${CORAL_CUDA_INCLUDE})
endif()
