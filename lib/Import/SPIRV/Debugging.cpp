//===- Debugging.cpp - NonSemantic.DebugPrintf ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Debugging.h"

#include "coral/Debug/Format.h"
#include "coral/Dialect/Debugging.h"

using namespace coral;
using namespace coral::spirv;

bool spirv::isDebugPrintf(const Module &module, const Instruction &inst) {
  if (inst.opcode != spv::OpExtInst || inst.ids.size() < 2 ||
      inst.operands[1] != 1 ||
      module.getExtendedSet(inst) != "NonSemantic.DebugPrintf")
    return false;
  const Instruction *format = module.getDefinition(inst.ids[1]);
  return format && format->opcode == spv::OpString;
}

/// A module is valid whatever a non-semantic instruction holds, so a fault in
/// one is only worth a warning.
static LogicalResult drop(Site &s, const llvm::Twine &why) {
  mlir::emitWarning(s.e.loc) << "this debugPrintf prints nothing: " << why;
  return success();
}

LogicalResult spirv::importDebugPrintf(Site &s) {
  if (s.getType().kind != DataType::Void)
    return s.mismatch();
  StringRef format = s.module.getDefinition(s.inst.ids[1])->getString(0);
  if (format == StringRef(debug::assertionFormat)) {
    if (failed(s.check(".:B")))
      return failure();
    s.e.create<mlir::cf::AssertOp>(s[0][0], "");
    return success();
  }

  SmallVector<debug::PrintArgument> described;
  Scalars scalars;
  for (const Object *arg : s.args) {
    bool isAddress =
        arg->type->kind == DataType::Pointer && arg->type->scalar.isInteger(64);
    if (!arg->type->isNumeric() && !isAddress)
      return drop(s, "it takes only scalars, vectors and matrices");
    mlir::Type type = arg->scalars[0].getType();
    described.push_back({type.isInteger() ? debug::PrintArgument::Integer
                                          : debug::PrintArgument::Float,
                         type.getIntOrFloatBitWidth(),
                         unsigned(arg->scalars.size())});
    scalars.append(arg->scalars);
  }
  Result<std::string> expanded =
      debug::expandShaderFormat(format.str(), described);
  if (!expanded)
    return drop(s, expanded.failure().message);
  ir::createDebugCall(s.e.builder, s.e.loc, debug::printCall, *expanded,
                      scalars);
  return success();
}
