//===- Validate.cpp - SPIRV-Tools' validator ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The validator sees a copy of the module, changed where Coral takes more than
// it does and where it would take too long.
//
//===----------------------------------------------------------------------===//

#include "Module.h"

#include "llvm/ADT/ScopeExit.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/GLSL.std.450.h>

using namespace coral::spirv;

namespace {

class Copy {
public:
  Copy(const Module &module, bool strict);

  std::vector<uint32_t> words;
  /// The instruction of the module that each one here stands for.
  std::vector<const Instruction *> origins;
  bool isFlattened = false;

private:
  void append(const Instruction &inst);
  void append(const Instruction &origin, spv::Op opcode,
              ArrayRef<uint32_t> operands);
  void appendFlattened(const Instruction &inst);
  bool namesLabel(const Instruction &inst) const;
  void admitDoubles(const Instruction &inst);

  const Module &module;
  bool hasLabel = false;
};

} // namespace

/// The validator's checks of control flow are quadratic in a function's blocks,
/// and take 17 seconds for 25,000 of them.
constexpr size_t mostBlocks = 1000;

Copy::Copy(const Module &module, bool strict)
    : words(module.getWords().take_front(Module::headerWords)), module(module) {
  bool flattens = false;
  for (const Instruction &inst : module.getInstructions()) {
    if (inst.opcode == spv::OpFunction) {
      flattens = !strict &&
                 module.getFunction(inst.result)->blocks.size() > mostBlocks;
      isFlattened |= flattens;
      hasLabel = false;
    }
    if (flattens)
      appendFlattened(inst);
    else if (!namesLabel(inst))
      append(inst);
    if (!strict)
      admitDoubles(inst);
  }
}

void Copy::append(const Instruction &inst) {
  const uint32_t *start = &module.getWords()[inst.offset];
  words.insert(words.end(), start, inst.operands.end());
  origins.push_back(&inst);
}

void Copy::append(const Instruction &origin, spv::Op opcode,
                  ArrayRef<uint32_t> operands) {
  words.push_back((1 + operands.size()) << spv::WordCountShift | opcode);
  llvm::append_range(words, operands);
  origins.push_back(&origin);
}

bool Copy::namesLabel(const Instruction &inst) const {
  const Instruction *named =
      inst.opcode == spv::OpName ? module.getDefinition(inst.ids[0]) : nullptr;
  return named && named->opcode == spv::OpLabel;
}

/// Joins a function's blocks into one, where all but control flow is checked.
void Copy::appendFlattened(const Instruction &inst) {
  switch (inst.opcode) {
  case spv::OpLabel:
    if (!std::exchange(hasLabel, true))
      append(inst);
    return;
  case spv::OpPhi:
    for (Id id : inst.ids)
      if (const Instruction *value = module.getDefinition(id);
          value && value->type && value->offset < inst.offset)
        return append(inst, spv::OpCopyObject, {inst.type, inst.result, id});
    return append(inst, spv::OpUndef, {inst.type, inst.result});
  case spv::OpSelectionMerge:
  case spv::OpLoopMerge:
  case spv::OpBranch:
  case spv::OpBranchConditional:
  case spv::OpSwitch:
  case spv::OpReturn:
  case spv::OpReturnValue:
  case spv::OpKill:
  case spv::OpTerminateInvocation:
  case spv::OpUnreachable:
    return;
  case spv::OpFunctionEnd:
    append(inst, spv::OpUnreachable, {});
    [[fallthrough]];
  default:
    append(inst);
  }
}

/// GLSL.std.450 keeps doubles from its transcendentals, and Coral does not. So
/// one that was just appended becomes an instruction that differs only in that.
void Copy::admitDoubles(const Instruction &inst) {
  if (inst.opcode != spv::OpExtInst ||
      module.getExtendedSet(inst) != "GLSL.std.450")
    return;
  uint32_t &number = words[words.size() - inst.operands.size() + 1];
  if (number == GLSLstd450Atan2 || number == GLSLstd450Pow)
    number = GLSLstd450FMin;
  else if (number >= GLSLstd450Radians && number <= GLSLstd450Log2)
    number = GLSLstd450FAbs;
}

FailureOr<Validated> coral::spirv::validate(const Module &module, bool strict) {
  // Coral has every optional feature that loosens the rules.
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  options.SetFriendlyNames(false);

  Copy copy(module, strict);
  spvtools::Context tools(strict ? SPV_ENV_VULKAN_1_3 : SPV_ENV_UNIVERSAL_1_6);
  spv_const_binary_t binary = {copy.words.data(), copy.words.size()};
  spv_diagnostic diagnostic = nullptr;
  llvm::scope_exit release([&] { spvDiagnosticDestroy(diagnostic); });
  if (spvValidateWithOptions(tools.CContext(), options, &binary, &diagnostic) ==
      SPV_SUCCESS)
    return copy.isFlattened ? Validated::AllButControlFlow : Validated::All;

  // The position counts instructions from 1.
  size_t position = diagnostic ? diagnostic->position.index : 0;
  mlir::InFlightDiagnostic error =
      position - 1 < copy.origins.size()
          ? module.emitError(*copy.origins[position - 1])
          : mlir::emitError(module.origin);
  StringRef message = diagnostic ? diagnostic->error : "";
  return error << "invalid SPIR-V: " << message.trim().str();
}
