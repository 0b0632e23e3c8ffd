foreach(dir Common coral coral-run coral-opt coral-ptxas coral-translate libcoral)
  add_subdirectory(${dir})
endforeach()
