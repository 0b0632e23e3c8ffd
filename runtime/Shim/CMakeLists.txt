# libcuda and libcudart over Coral's runtime; see docs/cuda.md. They have a
# folder of their own, which no loader searches unless it is told to.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/coral/cuda)

add_library(CoralShimCommon OBJECT Errors.cpp NoDestructors.cpp)
coral_use_layer(CoralShimCommon Std)
target_include_directories(CoralShimCommon PUBLIC ..)

# coral_add_entry_points(<target> <names file>) makes every name of the file
# exist: as a stub that a real definition replaces, or as another name's alias.
function(coral_add_entry_points target names_file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${names_file})
  file(STRINGS ${names_file} lines REGEX "^[^#]")
  string(REPLACE " " ";" words "${lines}")
  foreach(word ${words})
    if(word MATCHES "^(.+)=(.+)$")
      string(APPEND aliases "${CMAKE_MATCH_1} = ${CMAKE_MATCH_2};\n")
    elseif(word MATCHES "^(.+)_pt(sz|ds)(_v2)?$")
      string(APPEND per_thread "${word} = ${CMAKE_MATCH_1}${CMAKE_MATCH_3};\n")
    else()
      string(APPEND stubs "CORAL_STUB(${word})\n")
    endif()
  endforeach()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${target})
  configure_file(Stubs.cpp.in ${stem}Stubs.cpp @ONLY)
  file(CONFIGURE OUTPUT ${stem}.ld CONTENT "${aliases}${per_thread}")
  target_sources(${target} PRIVATE ${stem}Stubs.cpp)
  target_link_options(${target} INTERFACE ${stem}.ld)
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_DEPENDS ${stem}.ld)
  coral_use_layer(${target} Std)
endfunction()

# coral_add_shim(<target> <name> <major version> <symbol version> <source>...)
function(coral_add_shim target name major symbol_version)
  add_library(${target} SHARED ${ARGN})
  coral_use_layer(${target} Std)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${major})
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${exports}
       CONTENT "${symbol_version} { global: cu*; __cuda*; local: *; };\n")
  target_link_libraries(${target} PRIVATE CoralShimCommon CoralSupport)
  target_link_options(${target} PRIVATE
    LINKER:-z,defs,-z,nodelete,-Bsymbolic,--wrap=__cxa_atexit,--version-script=${exports})
endfunction()

add_library(CoralShimDriver OBJECT
  Driver/Compiler.cpp Driver/Contexts.cpp Driver/Copies.cpp Driver/Devices.cpp
  Driver/EntryPoints.cpp Driver/Image.cpp Driver/Launches.cpp Driver/Limits.cpp Driver/Links.cpp
  Driver/Memory.cpp Driver/Modules.cpp Driver/Outline.cpp Driver/Session.cpp Driver/Streams.cpp)
target_link_libraries(CoralShimDriver PUBLIC CoralFatBinary CoralRuntime CoralRuntimeWorker)
coral_add_entry_points(CoralShimDriver Driver/EntryPoints.txt)
coral_add_shim(libcuda cuda 1 "")
target_link_libraries(libcuda PRIVATE CoralShimDriver)

add_library(CoralShimRuntime OBJECT
  Runtime/Calls.cpp Runtime/Devices.cpp Runtime/Launches.cpp Runtime/Memory.cpp
  Runtime/Registration.cpp Runtime/Streams.cpp)
target_include_directories(CoralShimRuntime PRIVATE ..)
coral_add_entry_points(CoralShimRuntime Runtime/EntryPoints.txt)
foreach(major 12 13)
  coral_add_shim(libcudart${major} cudart ${major} libcudart.so.${major} Runtime/Version${major}.cpp)
  target_link_libraries(libcudart${major} PRIVATE CoralShimRuntime libcuda)
endforeach()
# The name without a number is the newer one's.
set_property(TARGET libcudart12 PROPERTY SOVERSION)
set_property(TARGET libcudart12 PROPERTY SUFFIX .so.12)
