//===- Link.cpp - Links the math library into a module --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Math/Link.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace coral;
using namespace llvm;

alignas(4) static const unsigned char libraryBitcode[] = {
#include "Library.inc"
};
alignas(4) static const unsigned char libdeviceBitcode[] = {
#include "Libdevice.inc"
};
alignas(4) static const unsigned char nvidiaBitcode[] = {
#include "NVIDIA.inc"
};

/// Drops what Clang recorded about its target and itself. The target is that of
/// `destination`.
static void adaptTo(Module &library, const Module &destination) {
  library.setTargetTriple(destination.getTargetTriple());
  library.setDataLayout(destination.getDataLayout());
  while (!library.named_metadata_empty())
    library.eraseNamedMetadata(&*library.named_metadata_begin());
}

/// Makes a linked definition private to its module, and free of the string
/// attributes that would tie it to one target.
static void internalize(GlobalValue &value) {
  value.setLinkage(GlobalValue::InternalLinkage);
  auto *function = dyn_cast<Function>(&value);
  if (!function)
    return;
  AttributeMask targetSpecific;
  for (Attribute attribute : function->getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      targetSpecific.addAttribute(attribute);
  function->removeFnAttrs(targetSpecific);
}

static Status checkType(const Function &declared, const Module &library) {
  const Function *defined = library.getFunction(declared.getName());
  if (!defined || defined->getFunctionType() == declared.getFunctionType())
    return {};
  std::string message;
  raw_string_ostream(message)
      << "'" << declared.getName() << "' is declared as '"
      << *declared.getFunctionType()
      << "', but the math library defines it as '"
      << *defined->getFunctionType() << "'";
  return inputFailure(message);
}

Status coral::linkBitcode(ArrayRef<unsigned char> bitcode, Module &module,
                          ArrayRef<const Function *> wanted) {
  if (wanted.empty())
    return {};
  MemoryBufferRef buffer(toStringRef(bitcode), "math library");
  Expected<std::unique_ptr<Module>> library =
      getLazyBitcodeModule(buffer, module.getContext());
  if (!library)
    return inputFailure("cannot read the math library: " +
                        toString(library.takeError()));
  for (const Function *declared : wanted)
    CORAL_TRY(checkType(*declared, **library));
  adaptTo(**library, module);

  auto internalizeAll = [](Module &linked, const StringSet<> &names) {
    for (StringRef name : names.keys())
      if (GlobalValue *value = linked.getNamedValue(name))
        internalize(*value);
  };
  if (Linker::linkModules(module, std::move(*library), Linker::LinkOnlyNeeded,
                          internalizeAll))
    return inputFailure("cannot link the math library");
  return {};
}

Status coral::linkMathLibrary(Module &module) {
  SmallVector<const Function *> portable, nvidia;
  for (const Function &function : module) {
    StringRef name = function.getName();
    if (function.isDeclaration() && name.starts_with("__coral_"))
      (name.starts_with("__coral_nv_") ? nvidia : portable)
          .push_back(&function);
  }
  CORAL_TRY(linkBitcode(libraryBitcode, module, portable));
  return linkBitcode(nvidiaBitcode, module, nvidia);
}

Status coral::linkLibdevice(Module &module) {
  SmallVector<const Function *> wanted;
  for (const Function &function : module)
    if (function.isDeclaration() && function.getName().starts_with("__nv_"))
      wanted.push_back(&function);
  return linkBitcode(libdeviceBitcode, module, wanted);
}
