//===- Passes.h - From the waist to AMDGPU's LLVM IR ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The steps, in the order in which AMDGPUTarget.cpp runs them.

#ifndef CORAL_TARGET_AMDGPU_PASSES_H
#define CORAL_TARGET_AMDGPU_PASSES_H

#include "coral/Binary/ELF.h"
#include "coral/Binary/KernelInfo.h"
#include "coral/Optimizer/MemoryAccess.h"
#include "coral/Support/Result.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace coral::amdgpu {

/// The global, shared and constant spaces have the waist's numbers.
enum AMDSpace : unsigned { GenericSpace = 0, ScratchSpace = 5 };

/// The waist's warp, of which a wave holds one or two.
constexpr unsigned warpSize = 32;

void initializeLLVMTarget();

Failure unsupported(const llvm::Instruction &instruction,
                    const llvm::Twine &what);

/// Fails at the first thing that the code generator has no instructions for.
Status checkOperations(llvm::Function &function);

/// Inlines the functions that can end an invocation, and returns there.
Status lowerExits(llvm::Module &module);

// Each of the next four builds the replacement of an intrinsic, or gives null
// if it is not of its family. For one without a result, any value means "done".

llvm::Value *lowerId(llvm::IRBuilderBase &builder, llvm::IntrinsicInst &call,
                     unsigned waveSize);
llvm::Value *lowerCollective(llvm::IRBuilderBase &builder,
                             llvm::IntrinsicInst &call, unsigned waveSize);
llvm::Value *lowerArithmetic(llvm::IRBuilderBase &builder,
                             llvm::IntrinsicInst &call);
llvm::Value *lowerMemoryIntrinsic(llvm::IRBuilderBase &builder,
                                  llvm::IntrinsicInst &call);

/// This lane's place in its wave.
llvm::Value *createLaneOfWave(llvm::IRBuilderBase &builder, unsigned waveSize);

/// The workgroup's barrier, between two fences. Gives the second.
llvm::Value *createBarrier(llvm::IRBuilderBase &builder);

/// Gives atomics and fences AMD's scopes.
void lowerAtomics(llvm::Function &function);

/// Makes callers copy what they pass by value.
void copyByValArguments(llvm::Function &function);

/// Replaces a kernel by one with AMD's convention and the same parameter block.
/// The module must still have the waist's data layout.
void rebuildKernel(llvm::Function &kernel, const binary::KernelInfo &info);

/// Changes the module's data layout, and keeps every variable's size and every
/// offset. Private variables move to the scratch space.
Status changeLayout(llvm::Module &module, const llvm::DataLayout &layout);

/// Gives variables the linkage and the initialisers that a code object allows.
Status adoptVariables(llvm::Module &module);

/// Replaces NVIDIA's function attributes by those that say which inputs the
/// hardware need not provide.
void adoptFunctions(llvm::Module &module);

/// Leaves a kernel a single barrier if the lanes of a wave could otherwise be
/// at different ones.
void mergeBarriers(llvm::Function &kernel, const llvm::TargetMachine &machine);

/// Fills in the registers and the memory that each kernel of `codeObject` uses.
Status readResources(binary::Bytes codeObject,
                     llvm::MutableArrayRef<binary::KernelInfo> kernels);

} // namespace coral::amdgpu

#endif // CORAL_TARGET_AMDGPU_PASSES_H
