foreach(dir Support ISA Binary Math Import Conversion Optimizer Target Compiler)
  add_subdirectory(${dir})
endforeach()
