//===- Prepare.h - Brings LLVM IR close to the machine --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_PREPARE_PREPARE_H
#define CORAL_LIB_TARGET_SASS_PREPARE_PREPARE_H

#include "coral/Optimizer/GenericPointers.h"
#include "coral/Optimizer/Rewrite.h"

namespace coral::sass {

/// The high word of a generic pointer to workgroup or constant memory.
constexpr uint32_t getSpaceTag(unsigned space) { return 0xffff0000 | space; }

/// Replaces memcpy, memmove and memset by loads and stores.
void expandCopies(llvm::Function &function);

/// Leaves address space 0 with accesses and arithmetic in private memory only.
void lowerGenericPointers(llvm::Module &module);

/// Replaces floating-point division and square root by calls to the math
/// library, and integer division by multiplications.
void expandDivisions(llvm::Function &function);

/// Replaces the operations that have no instruction by ones that do.
void expandOperations(llvm::Function &function);

/// Rewrites each address as a base that neighbouring accesses share, built from
/// its loop-invariant terms outwards, plus a constant.
void splitAddresses(llvm::Function &function);

/// Replaces a loop's counter by another with the same start and step.
void mergeCounters(llvm::Function &function);

/// Joins accesses at consecutive offsets into 64-bit and 128-bit ones.
void mergeAccesses(llvm::Function &function);

/// Issues the read-only loads of loops for later iterations. Returns whether
/// that left repeated work behind.
bool prefetchLoads(llvm::Function &function);

/// Whether nothing writes what a pointer points to while the kernel runs.
bool isReadOnly(const llvm::Value *pointer);

/// Whether an instruction, which may be null, is a workgroup barrier.
bool isBarrier(const llvm::Instruction *inst);

/// A pointer as a base and a constant number of bytes.
std::pair<llvm::Value *, int64_t>
splitConstantOffset(llvm::Value *pointer, const llvm::DataLayout &layout);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_PREPARE_PREPARE_H
