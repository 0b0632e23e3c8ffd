//===- Lines.cpp - Source lines without other debug data ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/Common/Lines.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

void coral::setLines(Module &module,
                     function_ref<SourcePosition(Instruction &)> locate) {
  DenseMap<Instruction *, SourcePosition> positions;
  for (Function &function : module)
    for (Instruction &inst : instructions(function))
      positions[&inst] = locate(inst);
  StripDebugInfo(module);
  if (!module.getModuleFlag("Debug Info Version"))
    module.addModuleFlag(Module::Warning, "Debug Info Version",
                         DEBUG_METADATA_VERSION);

  DIBuilder builder(module);
  DIFile *main = builder.createFile(module.getSourceFileName(), "");
  builder.createCompileUnit(dwarf::DW_LANG_C, main, "Coral", true, "", 0, "",
                            DICompileUnit::LineTablesOnly);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    DISubprogram *subprogram = builder.createFunction(
        main, function.getName(), "", main, 0,
        builder.createSubroutineType(builder.getOrCreateTypeArray({})), 0,
        DINode::FlagZero,
        DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
    function.setSubprogram(subprogram);
    StringMap<DIScope *> scopes;
    for (Instruction &inst : instructions(function)) {
      auto [file, line] = positions.lookup(&inst);
      if (!line && !isa<CallBase>(inst))
        continue;
      DIScope *&scope = scopes[file];
      if (!scope)
        scope = file.empty() ? static_cast<DIScope *>(subprogram)
                             : builder.createLexicalBlockFile(
                                   subprogram, builder.createFile(file, ""));
      inst.setDebugLoc(DILocation::get(module.getContext(), line, 0, scope));
    }
  }
  builder.finalize();
}

void coral::reduceDebugInfo(Module &module, ArrayRef<std::string> switches) {
  if (!is_contained(switches, "line-table")) {
    StripDebugInfo(module);
    return;
  }
  setLines(module, [](Instruction &inst) -> SourcePosition {
    if (const DILocation *location = inst.getDebugLoc())
      return {location->getFilename(), location->getLine()};
    return {};
  });
}
