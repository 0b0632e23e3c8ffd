//===- Passes.h - The passes of the coral dialect -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_PASSES_H
#define CORAL_DIALECT_PASSES_H

#include "coral/Dialect/Coral.h"

#include "mlir/Pass/Pass.h"

namespace coral::ir {

enum class F32Lowering { Fast, Precise };
enum class F64Lowering { Native, DF64 };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "coral/Dialect/Passes.h.inc"

} // namespace coral::ir

#endif // CORAL_DIALECT_PASSES_H
