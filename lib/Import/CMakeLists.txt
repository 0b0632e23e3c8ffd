foreach(dir Common WGSL SPIRV GLSL PTX LLVM)
  add_subdirectory(${dir})
endforeach()
