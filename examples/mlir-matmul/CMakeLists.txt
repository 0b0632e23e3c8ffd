# A project of its own, which builds against an installed Coral:
#
#   cmake -S examples/mlir-matmul -B /tmp/matmul -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build /tmp/matmul && /tmp/matmul/matmul

cmake_minimum_required(VERSION 3.20)
project(Matmul LANGUAGES C CXX)

find_package(Coral 0.1 REQUIRED COMPONENTS MLIR)
set(CHIP sm_90 CACHE STRING "What to compile the kernel for")

# A compiler from linalg to a host program with its kernels inside.
add_executable(linalg-to-coral linalg-to-coral.cpp)
target_link_libraries(linalg-to-coral PRIVATE Coral::Integration)

add_custom_command(
  OUTPUT product.o
  BYPRODUCTS product.mlir product.ll
  COMMAND linalg-to-coral ${CMAKE_CURRENT_SOURCE_DIR}/matmul.mlir ${CHIP} > product.mlir
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-translate --mlir-to-llvmir product.mlir -o product.ll
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llc --filetype=obj --relocation-model=pic product.ll -o product.o
  DEPENDS linalg-to-coral matmul.mlir)

add_executable(matmul main.c product.o)
target_link_libraries(matmul PRIVATE Coral::libcoral-mlir-runner)
