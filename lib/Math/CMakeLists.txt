# Device/ is built twice: for the host, and by LLVM's own Clang to the bitcode
# that Link.cpp embeds.

coral_add_library(CoralMathHost LAYER Std SOURCES Functions.cpp)
# The bitwise operators on conditions are there to avoid branches.
target_compile_options(CoralMathHost PRIVATE -Wno-bitwise-instead-of-logical)

find_program(CORAL_BITCODE_COMPILER clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

# coral_add_bitcode(<part> [<flag>...]) builds Device/<part>.cpp to the array in <part>.inc.
function(coral_add_bitcode part)
  set(embed ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/Device/${part}.cpp)
  # The waist has scalars only, and its alias analysis needs no C++ types.
  add_custom_command(
    OUTPUT ${part}.inc
    BYPRODUCTS ${part}.bc
    COMMAND ${CORAL_BITCODE_COMPILER} --target=nvptx64-nvidia-cuda -march=sm_70 -std=c++20 -O2
            -nostdinc -nogpulib -fno-exceptions -fno-math-errno -ffp-contract=off
            -fno-convergent-functions -fno-strict-aliasing -fno-vectorize -fno-slp-vectorize ${ARGN}
            -I${PROJECT_SOURCE_DIR}/include -MD -MF ${part}.d -MT ${part}.inc
            -Xclang -no-emit-llvm-uselists -emit-llvm -c ${source} -o ${part}.bc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${part}.bc -DOUTPUT=${part}.inc -P ${embed}
    DEPENDS ${source} ${embed}
    DEPFILE ${part}.d
    COMMENT "Building the bitcode of ${part}.cpp")
endfunction()

foreach(part Libdevice Library NVIDIA)
  coral_add_bitcode(${part})
endforeach()

coral_add_library(CoralMath LAYER LLVM
  SOURCES Link.cpp Libdevice.inc Library.inc NVIDIA.inc
  UPSTREAM LLVMBitReader LLVMLinker)
target_include_directories(CoralMath PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
