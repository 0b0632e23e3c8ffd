coral_add_program(coral-translate LAYER MLIR SOURCES coral-translate.cpp LINK CoralCompiler)
