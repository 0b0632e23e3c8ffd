foreach(dir Common coral coral-run coral-opt coral-ptxas coral-translate libcoral coral-plugin)
  add_subdirectory(${dir})
endforeach()
