coral_add_program(coral-opt LAYER MLIR SOURCES coral-opt.cpp LINK CoralIntegration)
target_link_libraries(coral-opt PRIVATE $<TARGET_FILE:MLIROptLib>)
