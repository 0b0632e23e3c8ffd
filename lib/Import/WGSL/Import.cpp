//===- Import.cpp - WGSL to the coral dialect -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decode, parse, link, resolve, analyse, emit. Each stage runs only on what the
// one before has left sound, and every message goes out at the end.

#include "coral/Import/WGSL/Import.h"

#include "Emit/ModuleEmitter.h"
#include "Emit/Operations.h"
#include "Limits.h"
#include "Sema/Analyses.h"
#include "Sema/Linker.h"
#include "Sema/Resolver.h"
#include "Syntax/Parser.h"

#include "coral/Import/Common/SourceText.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

namespace coral::wgsl {
namespace {

class Importer {
public:
  Importer(llvm::SourceMgr &sources, mlir::MLIRContext &context,
           const ImportOptions &options)
      : sources(sources), context(context), options(options),
        diags(options.strict), locations(context) {}

  mlir::OwningOpRef<mlir::ModuleOp> run() {
    mlir::OwningOpRef<mlir::ModuleOp> module;
    if (decode())
      module = translate();
    for (const Diagnostic &diagnostic : diags.takeInSourceOrder())
      forward(diagnostic);
    return module;
  }

private:
  bool decode();
  mlir::OwningOpRef<mlir::ModuleOp> translate();
  Module loadPrelude();
  void forward(const Diagnostic &diagnostic);

  llvm::SourceMgr &sources;
  mlir::MLIRContext &context;
  const ImportOptions &options;
  Diagnostics diags;
  Locations locations;
  Arena arena;
  std::string text;
};

bool Importer::decode() {
  const llvm::MemoryBuffer &file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  std::string name = file.getBufferIdentifier().str();
  if (file.getBufferSize() > limits::sourceBytes) {
    mlir::emitError(mlir::FileLineColLoc::get(&context, name, 1, 1))
        << "the file is larger than the limit of " << limits::sourceBytes
        << " bytes";
    return false;
  }
  SourceText decoded = decodeSourceText(file.getBuffer(), CommentStyle::Nested);
  text = std::move(decoded.text);
  if (text != file.getBuffer())
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, name),
                               {});
  locations.addFile(name, text);
  if (const auto &fault = decoded.fault)
    mlir::emitError(
        mlir::FileLineColLoc::get(&context, name, fault->line, fault->column),
        fault->message);
  return !decoded.fault;
}

mlir::OwningOpRef<mlir::ModuleOp> Importer::translate() {
  std::optional<Module> module = parse(text, arena, diags);
  if (!module)
    return nullptr;
  auto graphics = llvm::find_if(module->decls, [](const Decl *decl) {
    return isa<FunctionDecl>(decl) && cast<FunctionDecl>(decl)->isGraphics();
  });
  SMLoc graphicsLoc =
      graphics == module->decls.end() ? SMLoc() : (*graphics)->loc;
  if (!link(*module, [&] { return loadPrelude(); }, diags))
    return nullptr;

  context.loadDialect<ir::CoralDialect>();
  auto fold = [&](const CallExpr &call) { return foldBuiltin(context, call); };
  std::vector<FunctionDecl *> entries =
      Resolver(*module, arena, diags, options, fold).run();
  if (diags.hasErrors())
    return nullptr;
  if (entries.empty()) {
    diags.error(
        graphicsLoc,
        Twine(graphicsLoc.isValid()
                  ? "vertex and fragment shaders are not supported, and "
                  : "") +
            "the file has no '@compute' entry point");
    return nullptr;
  }
  checkAliases(*module, diags);
  checkUniformity(*module, diags);
  if (diags.hasErrors())
    return nullptr;
  return ModuleEmitter(context, locations).emit(*module, entries);
}

Module Importer::loadPrelude() {
  constexpr StringRef name = "<prelude>";
  StringRef prelude = getPreludeText();
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(prelude, name),
                             {});
  locations.addFile(name, prelude);
  return parse(prelude, arena, diags).value_or(Module());
}

void Importer::forward(const Diagnostic &diagnostic) {
  mlir::Location loc = locations.get(diagnostic.loc);
  mlir::InFlightDiagnostic message =
      diagnostic.severity == Severity::Error     ? mlir::emitError(loc)
      : diagnostic.severity == Severity::Warning ? mlir::emitWarning(loc)
                                                 : mlir::emitRemark(loc);
  message << diagnostic.message;
  for (const Diagnostic::Note &note : diagnostic.notes)
    message.attachNote(note.loc.isValid() ? locations.get(note.loc) : loc)
        << note.message;
}

} // namespace
} // namespace coral::wgsl

mlir::OwningOpRef<mlir::ModuleOp>
coral::importWGSL(llvm::SourceMgr &sources, mlir::MLIRContext &context,
                  const ImportOptions &options) {
  return wgsl::Importer(sources, context, options).run();
}
