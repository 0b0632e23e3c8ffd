coral_tablegen(CoralPassesIncGen Passes.td Passes.h.inc -gen-pass-decls)

coral_add_library(CoralTransforms LAYER MLIR
  SOURCES BoundsCheck.cpp Constructs.cpp DeadCode.cpp Debugging.cpp DF64.cpp ExpandCopies.cpp
          Fma.cpp Inline.cpp InPlace.cpp LaneMasks.cpp LowerF32.cpp LowerReductions.cpp
          MathLibrary.cpp PairArithmetic.cpp Passes.cpp Promote.cpp ZeroWorkgroup.cpp
  LINK CoralAnalysis
  UPSTREAM MLIRPass MLIRTransformUtils
  DEPENDS CoralPassesIncGen)
