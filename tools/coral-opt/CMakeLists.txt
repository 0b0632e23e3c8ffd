coral_add_program(coral-opt LAYER MLIR SOURCES coral-opt.cpp LINK CoralConversion)
target_link_libraries(coral-opt PRIVATE $<TARGET_FILE:MLIROptLib>)
