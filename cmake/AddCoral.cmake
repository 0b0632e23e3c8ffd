# How Coral's libraries, programs and unit tests are declared.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# -ffp-contract=off: host code folds constants and emulates the GPU, so it must
# round exactly where the source says.
add_compile_options(
  -fPIC -fno-exceptions -fno-semantic-interposition -fvisibility-inlines-hidden
  -ffunction-sections -fdata-sections -ffp-contract=off
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Werror
  "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(-fuse-ld=lld LINKER:--gc-sections)
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)

# A target's layer says which upstream headers it may see, and each layer has
# one precompiled header: Std (the standard library alone), LLVM or MLIR.
function(coral_use_layer target layer)
  if(NOT layer STREQUAL Std)
    target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  endif()
  if(target STREQUAL Coral${layer}PCH)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/pch/${layer}.h)
  else()
    target_precompile_headers(${target} REUSE_FROM Coral${layer}PCH)
  endif()
endfunction()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Empty.cpp CONTENT "")
foreach(layer Std LLVM MLIR)
  add_library(Coral${layer}PCH OBJECT ${PROJECT_BINARY_DIR}/Empty.cpp)
  coral_use_layer(Coral${layer}PCH ${layer})
endforeach()

# coral_add_library(<name> LAYER <layer> SOURCES <file>... [LINK <library>...]
#                   [UPSTREAM <LLVM, MLIR or lld target>...] [DEPENDS <target>...])
# UPSTREAM is only recorded: each program chooses how to link it.
function(coral_add_library name)
  cmake_parse_arguments(ARG "" LAYER "SOURCES;LINK;UPSTREAM;DEPENDS" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  coral_use_layer(${name} ${ARG_LAYER})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  set_property(GLOBAL APPEND PROPERTY CORAL_UPSTREAM_LIBRARIES ${ARG_UPSTREAM})
  if(ARG_DEPENDS)
    add_dependencies(${name} ${ARG_DEPENDS})
  endif()
endfunction()

# coral_add_program(<name> LAYER <layer> [STATIC] SOURCES <file>... [LINK <library>...])
function(coral_add_program name)
  cmake_parse_arguments(ARG STATIC LAYER "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  coral_use_layer(${name} ${ARG_LAYER})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  if(ARG_LAYER STREQUAL Std)
    target_link_options(${name} PRIVATE $<$<BOOL:${ARG_STATIC}>:-static-libstdc++ -static-libgcc>)
  elseif(ARG_STATIC)
    coral_link_upstream_static(${name})
  else()
    coral_link_upstream_shared(${name})
  endif()
endfunction()

# coral_add_unittest(<name>Tests LAYER <layer> SOURCES <file>... [LINK <library>...])
# lit runs every such program; see test/unit/lit.cfg.py.
function(coral_add_unittest name)
  coral_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE gtest_main gtest)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/unit/bin)
endfunction()
