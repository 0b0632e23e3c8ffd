coral_add_unittest(ShimTests LAYER Std
  SOURCES FatBinaryTest.cpp OutlineTest.cpp ${PROJECT_SOURCE_DIR}/runtime/Shim/Driver/Outline.cpp
  LINK CoralFatBinary)
target_include_directories(ShimTests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
