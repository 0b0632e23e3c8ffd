coral_add_library(CoralCache LAYER LLVM SOURCES Cache.cpp Key.cpp Store.cpp LINK CoralCompiler)
# The cache tells one compiler from another by this hash.
target_link_options(CoralCache INTERFACE LINKER:--build-id=fast)
