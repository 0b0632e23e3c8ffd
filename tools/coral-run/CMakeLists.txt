coral_add_program(coral-run LAYER Std STATIC SOURCES coral-run.cpp LINK CoralCommands)
