# Finds LLVM, MLIR and lld, and links them either shared or statically.

list(APPEND CMAKE_PREFIX_PATH /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG)
find_package(LLD REQUIRED CONFIG)
find_package(Threads REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# Sets `result` to the archives that the upstream targets in ARGN need. The
# exported targets themselves depend on the shared LLVM, z3 and Polly, so a
# static program has to name the files.
function(coral_upstream_archives result)
  set(pending ${ARGN})
  set(seen)
  set(archives)
  while(pending)
    list(POP_FRONT pending name)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" name "${name}")
    if(name IN_LIST seen OR NOT name MATCHES "^(MLIR|LLVM|lld)." OR NOT TARGET ${name})
      continue()
    endif()
    list(APPEND seen ${name})
    get_target_property(type ${name} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND archives $<TARGET_FILE:${name}>)
    endif()
    get_target_property(needs ${name} INTERFACE_LINK_LIBRARIES)
    if(needs)
      list(APPEND pending ${needs})
    endif()
  endwhile()
  set(${result} ${archives} PARENT_SCOPE)
endfunction()

# Links libMLIR and libLLVM: quick to link, slow to start.
function(coral_link_upstream_shared target)
  target_link_libraries(${target} PRIVATE MLIR LLVM lldELF lldCommon)
endfunction()

# Links the archives that Coral's libraries name as UPSTREAM. The program then
# starts in milliseconds and needs only libc.
function(coral_link_upstream_static target)
  get_property(roots GLOBAL PROPERTY CORAL_UPSTREAM_LIBRARIES)
  coral_upstream_archives(archives ${roots})
  target_link_libraries(${target} PRIVATE ${archives} -l:libz.a -l:libzstd.a Threads::Threads)
  target_link_options(${target} PRIVATE -no-pie -static-libstdc++ -static-libgcc)
endfunction()
