//===- GPUCostModel.h - What LLVM's passes know of a GPU ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_OPTIMIZER_GPUCOSTMODEL_H
#define CORAL_OPTIMIZER_GPUCOSTMODEL_H

#include "llvm/Analysis/TargetTransformInfo.h"

namespace coral {

/// The function attribute that holds the factor for partial unrolling.
constexpr llvm::StringLiteral unrollAttribute = "coral-unroll";

/// Costs, unrolling limits and sources of divergence for code at the waist.
llvm::TargetTransformInfo getGPUCostModel(const llvm::Function &function);

/// Whether a loop calls a function, or has a barrier or a warp operation.
bool callsOrSynchronizes(const llvm::Loop &loop);

/// Whether the mask of a warp operation is just the lanes that run it.
bool isAmongActiveLanes(const llvm::CallInst &call);

} // namespace coral

#endif // CORAL_OPTIMIZER_GPUCOSTMODEL_H
