file(READ Prelude.wgsl CORAL_WGSL_PRELUDE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Prelude.wgsl)
configure_file(Prelude.cpp.in Prelude.cpp @ONLY)
include_directories(.)

# Text to a checked syntax tree, which needs nothing of MLIR.
coral_add_library(CoralWGSLFrontEnd LAYER LLVM
  SOURCES
    Diagnostics.cpp ${CMAKE_CURRENT_BINARY_DIR}/Prelude.cpp
    Syntax/AST.cpp Syntax/Lexer.cpp Syntax/ParseDecl.cpp Syntax/ParseExpr.cpp
    Syntax/ParseStmt.cpp Syntax/Parser.cpp
    Sema/Aliases.cpp Sema/Builtins.cpp Sema/Constant.cpp Sema/Evaluator.cpp Sema/Linker.cpp
    Sema/Predeclared.cpp Sema/ResolveBufferView.cpp
    Sema/ResolveCall.cpp Sema/ResolveConstructor.cpp Sema/ResolveDecl.cpp
    Sema/ResolveExpr.cpp Sema/ResolveFunction.cpp Sema/ResolveOperator.cpp Sema/ResolvePrint.cpp
    Sema/ResolveStmt.cpp Sema/ResolveType.cpp Sema/Resolver.cpp Sema/Types.cpp Sema/Uniformity.cpp
  LINK CoralDebugFormat
  UPSTREAM LLVMSupport)

coral_add_library(CoralImportWGSL LAYER MLIR
  SOURCES
    Import.cpp
    Emit/Builtins.cpp Emit/ControlFlow.cpp Emit/EmitExpr.cpp Emit/EmitStmt.cpp Emit/Fold.cpp
    Emit/Locations.cpp Emit/Memory.cpp Emit/ModuleEmitter.cpp Emit/Operators.cpp
  LINK CoralDialect CoralImportCommon CoralWGSLFrontEnd)
