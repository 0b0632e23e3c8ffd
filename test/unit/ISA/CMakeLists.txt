coral_add_library(CoralISAForms LAYER Std SOURCES Forms.cpp LINK CoralISA)
target_include_directories(CoralISAForms PRIVATE ${PROJECT_SOURCE_DIR}/lib/ISA)

coral_add_program(coral-write-forms LAYER Std SOURCES WriteForms.cpp LINK CoralBinary CoralISAForms)
coral_add_program(coral-count-distances LAYER Std SOURCES CountDistances.cpp
                  LINK CoralEmulator CoralSupport)
target_include_directories(coral-count-distances PRIVATE ${PROJECT_SOURCE_DIR}/lib/ISA
                                                         ${PROJECT_SOURCE_DIR}/runtime)
coral_add_unittest(ISATests LAYER Std SOURCES ISATest.cpp LINK CoralISAForms)
