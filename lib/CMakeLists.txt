foreach(dir Support ISA Binary Math Import Conversion Optimizer Target Compiler Integration)
  add_subdirectory(${dir})
endforeach()
