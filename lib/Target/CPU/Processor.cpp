//===- Processor.cpp - Which x86-64 to compile for ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Processor.h"
#include "coral/Binary/HostABI.h"
#include "coral/Target/CodeGen/CodeGen.h"

#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace coral::cpu {

static Result<StringMap<bool>> featuresOf(StringRef name) {
  if (X86::parseArchX86(name, /*Only64Bit=*/true) == X86::CK_None)
    return usageFailure("unknown processor '" + name.str() +
                        "'; use a name that Clang's -march takes, such as "
                        "x86-64-v3 or znver3");
  SmallVector<StringRef> listed;
  X86::getFeaturesForCPU(name, listed);
  StringMap<bool> features;
  for (StringRef feature : listed) {
    features[feature] = true;
    X86::updateImpliedFeatures(feature, true, features);
  }
  return features;
}

Result<Processor> Processor::select(const TargetOptions &options) {
  Processor processor{sys::getHostCPUName().str()};
  StringMap<bool> available = sys::getHostCPUFeatures();
  for (StringRef option : options.switches) {
    if (!option.consume_front("processor="))
      continue;
    auto features = featuresOf(option);
    CORAL_TRY(features);
    processor.name = option;
    available = std::move(*features);
  }
  for (const binary::host::Feature &feature : binary::host::features)
    if (available.lookup(feature.name))
      processor.features.emplace_back(feature.name);
  return processor;
}

Result<std::unique_ptr<TargetMachine>>
Processor::createMachine(unsigned optLevel) const {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  std::string enabled = features.empty() ? "" : "+" + join(features, ",+");
  return codegen::createTargetMachine("x86_64-unknown-linux-gnu", "x86-64",
                                      enabled, optLevel);
}

} // namespace coral::cpu
