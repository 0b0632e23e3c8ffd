add_subdirectory(Coral/IR)
add_subdirectory(Coral/Analysis)
add_subdirectory(Coral/Transforms)

coral_add_reference(CoralOpReference Reference.td ops.md -gen-dialect-doc -dialect=coral)
coral_add_reference(CoralPassReference Reference.td passes.md -gen-pass-doc)
