foreach(dir Support ISA Binary Math Debug Import Conversion Optimizer Target Compiler Explain
            Integration Service)
  add_subdirectory(${dir})
endforeach()
