# What TableGen generates: headers, and the references of the operations and passes.

set(CORAL_DIALECT_INCLUDES ${PROJECT_BINARY_DIR}/include/coral/Dialect)
set(CORAL_REFERENCE_FOLDER ${PROJECT_BINARY_DIR}/docs/reference)
file(MAKE_DIRECTORY ${CORAL_DIALECT_INCLUDES} ${CORAL_REFERENCE_FOLDER})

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

# coral_add_reference(<target> <source.td> <page.md> <flag>...)
# The source names the files that it includes from the root of the project.
function(coral_add_reference target source page)
  set(output ${CORAL_REFERENCE_FOLDER}/${page})
  cmake_path(ABSOLUTE_PATH source)
  add_custom_command(OUTPUT ${output} DEPENDS ${source} DEPFILE ${page}.d
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${source} -o ${output} -d ${page}.d
            -I ${PROJECT_SOURCE_DIR} -I ${PROJECT_SOURCE_DIR}/dialects/Coral/IR
            -I ${LLVM_INCLUDE_DIR})
  add_custom_target(${target} ALL DEPENDS ${output})
endfunction()
