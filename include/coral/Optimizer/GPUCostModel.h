//===- GPUCostModel.h - What LLVM's passes know of a GPU ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_OPTIMIZER_GPUCOSTMODEL_H
#define CORAL_OPTIMIZER_GPUCOSTMODEL_H

#include "llvm/Analysis/TargetTransformInfo.h"

namespace coral {

/// Costs, unrolling limits and sources of divergence for code at the waist.
llvm::TargetTransformInfo getGPUCostModel(const llvm::Function &function);

} // namespace coral

#endif // CORAL_OPTIMIZER_GPUCOSTMODEL_H
