coral_tablegen(CoralIntegrationIncGen Passes.td IntegrationPasses.h.inc -gen-pass-decls)

# It names no UPSTREAM: only programs that link the shared MLIR use it.
coral_add_library(CoralIntegration LAYER MLIR
  SOURCES GPUTarget.cpp LowerVectors.cpp Pipelines.cpp
  LINK CoralConversion libcoral
  DEPENDS CoralIntegrationIncGen)
