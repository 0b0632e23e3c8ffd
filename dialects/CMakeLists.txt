set(CORAL_DIALECT_INCLUDES ${PROJECT_BINARY_DIR}/include/coral/Dialect)
file(MAKE_DIRECTORY ${CORAL_DIALECT_INCLUDES})

# coral_tablegen(<target> <source.td> <output> <flag> [<output> <flag>]...)
# Generates headers into coral/Dialect/ from the .td files of this folder.
function(coral_tablegen target source)
  file(GLOB inputs *.td)
  set(outputs)
  while(ARGN)
    list(POP_FRONT ARGN name flag)
    set(output ${CORAL_DIALECT_INCLUDES}/${name})
    add_custom_command(OUTPUT ${output} DEPENDS ${inputs}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${flag} ${source} -o ${output}
              -I . -I ${LLVM_INCLUDE_DIR} --write-if-changed
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    list(APPEND outputs ${output})
  endwhile()
  add_custom_target(${target} DEPENDS ${outputs})
endfunction()

add_subdirectory(Coral/IR)
add_subdirectory(Coral/Analysis)
add_subdirectory(Coral/Transforms)
