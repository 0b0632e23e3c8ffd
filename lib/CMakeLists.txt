foreach(dir Support ISA Binary Math Import Conversion Optimizer Target Compiler Explain
            Integration Service)
  add_subdirectory(${dir})
endforeach()
