//===- Passes.h - Passes over the gpu dialect -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_INTEGRATION_PASSES_H
#define CORAL_LIB_INTEGRATION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace coral {

#define GEN_PASS_DECL
#include "coral/Dialect/IntegrationPasses.h.inc"

} // namespace coral

#endif // CORAL_LIB_INTEGRATION_PASSES_H
