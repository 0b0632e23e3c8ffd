# The report and its forms need no compiler.
coral_add_library(CoralReport LAYER LLVM
  SOURCES Occupancy.cpp Report.cpp Render/Diff.cpp Render/HTML.cpp Render/JSON.cpp Render/Text.cpp
          Render/Wording.cpp
  LINK CoralISA CoralSupport)

coral_add_library(CoralExplain LAYER LLVM
  SOURCES Estimate.cpp Explain.cpp Findings.cpp ListCubin.cpp ListNative.cpp Listing.cpp
          PTXPatterns.cpp Roofline.cpp Sources.cpp Synchronization.cpp Variables.cpp
          Trial/Control.cpp Trial/Memory.cpp Trial/Scalars.cpp Trial/Values.cpp
  LINK CoralCompiler CoralReport
  UPSTREAM LLVMAMDGPUDisassembler LLVMDebugInfoDWARF LLVMDemangle LLVMX86Disassembler)
target_include_directories(CoralExplain PRIVATE .)
