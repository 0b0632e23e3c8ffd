find_library(CORAL_MPFR mpfr REQUIRED)

coral_add_library(CoralMathJudge LAYER Std
  SOURCES Judge.cpp Samples.cpp
  LINK CoralMathHost ${CORAL_MPFR})
target_include_directories(CoralMathJudge PUBLIC ${PROJECT_SOURCE_DIR}/lib/Math)
target_compile_options(CoralMathJudge PUBLIC -Wno-bitwise-instead-of-logical)

coral_add_program(coral-math-accuracy LAYER Std SOURCES coral-math-accuracy.cpp LINK CoralMathJudge)
coral_add_unittest(MathTests LAYER Std SOURCES AccuracyTest.cpp NVIDIATest.cpp LINK CoralMathJudge)
coral_add_unittest(MathLinkTests LAYER LLVM SOURCES LinkTest.cpp LINK CoralMath CoralMathHost)
