//===- Validate.cpp - SPIRV-Tools' validator ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module.h"

#include "llvm/ADT/ScopeExit.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/GLSL.std.450.h>

using namespace coral::spirv;

/// GLSL.std.450 keeps doubles from its transcendentals, and Coral does not. So
/// the validator sees in their place instructions that differ only in that.
static void admitDoubles(const Module &module, std::vector<uint32_t> &words) {
  for (const Instruction &inst : module.getInstructions()) {
    if (inst.opcode != spv::OpExtInst ||
        module.getExtendedSet(inst) != "GLSL.std.450")
      continue;
    uint32_t &number = words[&inst.operands[1] - module.getWords().data()];
    if (number == GLSLstd450Atan2 || number == GLSLstd450Pow)
      number = GLSLstd450FMin;
    else if (number >= GLSLstd450Radians && number <= GLSLstd450Log2)
      number = GLSLstd450FAbs;
  }
}

LogicalResult coral::spirv::validate(const Module &module, bool strict) {
  std::vector<uint32_t> words = module.getWords();
  if (!strict)
    admitDoubles(module, words);

  // Coral has every optional feature that loosens the rules.
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  // Naming every id costs more than all the checks.
  options.SetFriendlyNames(false);

  spvtools::Context tools(strict ? SPV_ENV_VULKAN_1_3 : SPV_ENV_UNIVERSAL_1_6);
  spv_const_binary_t binary = {words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  llvm::scope_exit release([&] { spvDiagnosticDestroy(diagnostic); });
  if (spvValidateWithOptions(tools.CContext(), options, &binary, &diagnostic) ==
      SPV_SUCCESS)
    return success();

  // The position counts instructions from 1.
  size_t position = diagnostic ? diagnostic->position.index : 0;
  const auto &instructions = module.getInstructions();
  mlir::InFlightDiagnostic error =
      position - 1 < instructions.size()
          ? module.emitError(instructions[position - 1])
          : mlir::emitError(module.origin);
  StringRef message = diagnostic ? diagnostic->error : "";
  return error << "invalid SPIR-V: " << message.trim().str();
}
