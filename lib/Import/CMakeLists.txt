foreach(dir Common WGSL SPIRV GLSL)
  add_subdirectory(${dir})
endforeach()
