foreach(dir Common CodeGen SASS CPU PTX)
  add_subdirectory(${dir})
endforeach()
