coral_add_library(CoralSASS LAYER LLVM
  SOURCES
    Allocate/Assign.cpp Allocate/Bundles.cpp Allocate/Check.cpp Allocate/Spill.cpp
    Control/Listing.cpp Control/Scoreboards.cpp Control/Stalls.cpp
    Emit/Assembly.cpp Emit/Calls.cpp Emit/Emit.cpp
    IR/Builder.cpp IR/ControlFlow.cpp IR/Legality.cpp IR/Liveness.cpp IR/MachineIR.cpp
    IR/Parser.cpp IR/Printer.cpp IR/Verifier.cpp
    Prepare/ExpandCopies.cpp Prepare/LowerGenericPointers.cpp
    Prepare/ExpandDivisions.cpp Prepare/ExpandOperations.cpp Prepare/MergeAccesses.cpp Prepare/MergeCounters.cpp
    Prepare/PrefetchLoads.cpp Prepare/Prepare.cpp Prepare/SkewSharedMemory.cpp
    Prepare/SplitAddresses.cpp
    Schedule/DependenceGraph.cpp Schedule/Schedule.cpp
    Select/ModuleData.cpp Select/SelectFloat.cpp Select/SelectInteger.cpp
    Select/SelectMemory.cpp Select/SelectWarp.cpp Select/Selector.cpp
    Select/SelectPTX.cpp
    Transforms/BalancePipes.cpp Transforms/CombineArithmetic.cpp Transforms/CombineLogic.cpp
    Transforms/GuardUpdates.cpp Transforms/HoistConstants.cpp Transforms/Legalize.cpp Transforms/Predicate.cpp
    Transforms/Reconverge.cpp Transforms/Simplify.cpp Transforms/UniformDatapath.cpp
    Transforms/LoadConstants.cpp Transforms/Substitute.cpp
    Options.cpp Pipeline.cpp SASSTarget.cpp
  LINK CoralBinary CoralISA CoralMath CoralOptimizer
  UPSTREAM LLVMAnalysis LLVMTransformUtils)
target_include_directories(CoralSASS PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# libstdc++ 12's std::stable_sort calls a function that it deprecates itself.
target_compile_options(CoralSASS PRIVATE -Wno-deprecated-declarations)
