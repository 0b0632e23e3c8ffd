foreach(dir Common CodeGen SASS AMDGPU CPU PTX)
  add_subdirectory(${dir})
endforeach()
