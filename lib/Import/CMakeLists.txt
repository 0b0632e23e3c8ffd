foreach(dir Common WGSL SPIRV GLSL PTX)
  add_subdirectory(${dir})
endforeach()
