# libFuzzer targets, which utils/fuzz.sh builds and runs. Only an importer's own
# sources are instrumented; the rest comes from the ordinary build.

set(instrumentation -O1 -gline-tables-only -fsanitize=address,fuzzer-no-link)
set(upstream_headers ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# They have a precompiled header of their own, which would only crowd the cache.
unset(CMAKE_CXX_COMPILER_LAUNCHER)

add_library(CoralFuzzSupport OBJECT EXCLUDE_FROM_ALL FuzzSupport.cpp)
target_compile_options(CoralFuzzSupport PUBLIC ${instrumentation})
target_include_directories(CoralFuzzSupport SYSTEM PUBLIC ${upstream_headers})
target_precompile_headers(CoralFuzzSupport PRIVATE ${PROJECT_SOURCE_DIR}/cmake/pch/MLIR.h)

# coral_add_fuzzer(<name> <source> <library>...): the libraries' C++ sources are
# compiled again, and take the place of their own objects.
function(coral_add_fuzzer name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  foreach(library ${ARGN})
    get_target_property(folder ${library} SOURCE_DIR)
    get_target_property(sources ${library} SOURCES)
    list(FILTER sources INCLUDE REGEX "^[^/].*\\.cpp$")
    list(TRANSFORM sources PREPEND ${folder}/)
    target_sources(${name} PRIVATE ${sources})
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  endforeach()
  target_precompile_headers(${name} REUSE_FROM CoralFuzzSupport)
  target_link_libraries(${name} PRIVATE CoralFuzzSupport ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=address,fuzzer)
  coral_link_upstream_shared(${name})
endfunction()

coral_add_fuzzer(coral-fuzz-ptx FuzzPTX.cpp CoralImportPTX)
coral_add_fuzzer(coral-fuzz-spirv FuzzSPIRV.cpp CoralImportSPIRV)
coral_add_fuzzer(coral-fuzz-wgsl FuzzWGSL.cpp CoralImportWGSL CoralWGSLFrontEnd)

# This one needs no MLIR.
add_executable(coral-fuzz-fatbin EXCLUDE_FROM_ALL
               FuzzFatBinary.cpp ${PROJECT_SOURCE_DIR}/lib/Binary/FatBinary.cpp)
target_compile_options(coral-fuzz-fatbin PRIVATE ${instrumentation})
target_link_libraries(coral-fuzz-fatbin PRIVATE CoralSupport lz4 zstd)
target_link_options(coral-fuzz-fatbin PRIVATE -fsanitize=address,fuzzer)
