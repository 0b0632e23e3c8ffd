foreach(dir Common coral coral-run coral-opt coral-ptxas coral-sass-opt coral-translate libcoral coral-plugin)
  add_subdirectory(${dir})
endforeach()
