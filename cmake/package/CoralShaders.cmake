# coral_embed_shader(<target> <source> CHIP <chip> [NAME <name>] [OPTIONS <option>...])
#
# Compiles <source> when <target> is built, and lets the target's C or C++ code
# include "<name>.h", which defines `static const unsigned char <name>[]`. The
# name defaults to that of the source, as in `blur_wgsl`. The shader is compiled
# again when it, a file that it includes or the compiler changes.
function(coral_embed_shader target source)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "CHIP;NAME" "OPTIONS")
  if(NOT ARG_CHIP OR DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "usage: coral_embed_shader(<target> <source> CHIP <chip> [NAME <name>] [OPTIONS <option>...])")
  endif()
  if(NOT ARG_NAME)
    cmake_path(GET source FILENAME ARG_NAME)
  endif()
  string(MAKE_C_IDENTIFIER "${ARG_NAME}" name)
  cmake_path(ABSOLUTE_PATH source)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.shaders")
  set(stem "${folder}/${name}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CoralWriteHeader.cmake")

  add_custom_command(
    OUTPUT "${stem}.bin"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND Coral::coral compile "${source}" --target "${ARG_CHIP}" ${ARG_OPTIONS}
            -o "${stem}.bin" --depfile "${stem}.d"
    DEPENDS "${source}" Coral::coral
    DEPFILE "${stem}.d"
    COMMENT "Compiling ${name} for ${ARG_CHIP}"
    VERBATIM)
  add_custom_command(
    OUTPUT "${stem}.h"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DSTEM=${stem}" -P "${script}"
    DEPENDS "${stem}.bin" "${script}"
    VERBATIM)
  # A target of its own, so that <target> may be from another folder.
  add_custom_target(${target}.${name} DEPENDS "${stem}.h")
  add_dependencies(${target} ${target}.${name})
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
