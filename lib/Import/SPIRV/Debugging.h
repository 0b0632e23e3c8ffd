//===- Debugging.h - NonSemantic.DebugPrintf ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_DEBUGGING_H
#define CORAL_LIB_IMPORT_SPIRV_DEBUGGING_H

#include "Instructions.h"

namespace coral::spirv {

/// If so, its second id is the format, which is no value.
bool isDebugPrintf(const Module &module, const Instruction &inst);

LogicalResult importDebugPrintf(Site &site);

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_DEBUGGING_H
