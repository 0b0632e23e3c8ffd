configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_subdirectory(Fakes)

# Each folder under unit/ is one GoogleTest program.
file(GLOB suites CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)

if(CORAL_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
