//===- FuzzSupport.cpp - What the fuzzers share ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FuzzSupport.h"

#include "mlir/IR/Verifier.h"

/// LLVM's allocators and containers tell ASan what is in use, but only from the
/// inline code that is instrumented, and LLVM's libraries are not.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0";
}

void coral::fuzzImporter(Importer importer, llvm::ArrayRef<uint8_t> input) {
  // A context never frees its attributes, but takes long to make.
  constexpr unsigned runsPerContext = 500;
  static std::optional<mlir::MLIRContext> context;
  if (static unsigned runs = 0; runs++ % runsPerContext == 0)
    context.emplace(mlir::MLIRContext::Threading::DISABLED);

  std::string errors;
  mlir::ScopedDiagnosticHandler handler(&*context, [&](mlir::Diagnostic &d) {
    if (d.getSeverity() == mlir::DiagnosticSeverity::Error)
      errors += d.str() + "\n";
  });
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(llvm::toStringRef(input), "input"),
      {});
  mlir::OwningOpRef<mlir::ModuleOp> module = importer(sources, *context, {});
  if (!module && errors.empty())
    llvm::report_fatal_error("the input was refused without a message");
  if (module && (failed(mlir::verify(*module)) || !errors.empty()))
    llvm::report_fatal_error("the input was accepted, but " +
                             llvm::Twine(errors));
}
