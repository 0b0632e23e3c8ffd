//===- Approximations.h - The fast f32 functions --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each takes and gives f64, for an argument that f32 holds. The relative error
// is below 2^-33, so the rounded result is nearly always the nearest.

#ifndef CORAL_TARGET_CPU_APPROXIMATIONS_H
#define CORAL_TARGET_CPU_APPROXIMATIONS_H

#include "llvm/IR/IRBuilder.h"

namespace coral::cpu {

llvm::Value *approximateExp2(llvm::IRBuilderBase &builder, llvm::Value *x);
llvm::Value *approximateLog2(llvm::IRBuilderBase &builder, llvm::Value *x);
/// These take a scalar, and split the builder's block.
llvm::Value *approximateSin(llvm::IRBuilderBase &builder, llvm::Value *x);
llvm::Value *approximateCos(llvm::IRBuilderBase &builder, llvm::Value *x);

} // namespace coral::cpu

#endif // CORAL_TARGET_CPU_APPROXIMATIONS_H
