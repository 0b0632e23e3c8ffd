coral_add_program(coral-sass-opt LAYER LLVM SOURCES coral-sass-opt.cpp LINK CoralCommands CoralSASS)
target_include_directories(coral-sass-opt PRIVATE ${PROJECT_SOURCE_DIR}/lib/Target/SASS)
