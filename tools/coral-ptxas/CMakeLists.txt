coral_add_program(coral-ptxas LAYER Std STATIC SOURCES coral-ptxas.cpp)
add_dependencies(coral-ptxas coral)
