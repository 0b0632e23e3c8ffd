foreach(dir Support ISA Binary Math Import Conversion Optimizer Target Compiler Integration
            Service)
  add_subdirectory(${dir})
endforeach()
