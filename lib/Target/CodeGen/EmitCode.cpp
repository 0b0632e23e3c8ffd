//===- EmitCode.cpp - Driving an upstream code generator ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/CodeGen/CodeGen.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace coral::codegen {
namespace {

/// Keeps the first error, on which LLVM's default handler would exit.
struct ErrorRecorder : DiagnosticHandler {
  explicit ErrorRecorder(std::string &message) : message(message) {}

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    if (info.getSeverity() == DS_Error && message.empty()) {
      raw_string_ostream stream(message);
      DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    return true;
  }

  std::string &message;
};

} // namespace

Result<std::unique_ptr<TargetMachine>> createTargetMachine(StringRef triple,
                                                           StringRef processor,
                                                           StringRef features,
                                                           unsigned optLevel) {
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(Triple(triple), error);
  if (!target)
    return usageFailure(error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      Triple(triple), processor, features, options, Reloc::PIC_, std::nullopt,
      CodeGenOpt::getLevel(optLevel).value_or(CodeGenOptLevel::Default)));
}

Result<std::vector<uint8_t>> emitCode(Module &module, TargetMachine &machine,
                                      CodeGenFileType type,
                                      ArrayRef<Pass *> passes) {
  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager manager;
  manager.add(
      createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  for (Pass *pass : passes)
    manager.add(pass);
  if (machine.addPassesToEmitFile(manager, stream, nullptr, type))
    return usageFailure("this target cannot write that kind of file");

  std::string error;
  LLVMContext &context = module.getContext();
  std::unique_ptr<DiagnosticHandler> outer = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<ErrorRecorder>(error));
  manager.run(module);
  context.setDiagnosticHandler(std::move(outer));
  if (!error.empty())
    return inputFailure(StringRef(error).rtrim().str());
  return std::vector<uint8_t>(code.begin(), code.end());
}

} // namespace coral::codegen
