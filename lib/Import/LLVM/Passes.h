//===- Passes.h - The steps of normalizeModule ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_LLVM_PASSES_H
#define CORAL_LIB_IMPORT_LLVM_PASSES_H

#include "coral/Optimizer/MemoryAccess.h"
#include "coral/Optimizer/Rewrite.h"
#include "coral/Support/Result.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

namespace coral::nvvm {

inline bool isKernel(const llvm::Function &function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

/// An error at the source line of `inst`, or else in its function.
Failure failAt(const llvm::Instruction &inst, const llvm::Twine &message);

/// Makes a function of another type that has the name, the attributes and the
/// body of `old`. The body still uses the old arguments.
llvm::Function *moveBody(llvm::Function &old, llvm::FunctionType *type);

// AddressSpaces.cpp

/// Gives SPIR's address spaces, and NVVM's local one, the waist's numbers.
void renumberAddressSpaces(llvm::Module &module, bool isSPIR);

// Interface.cpp

/// Puts the pointers that a kernel takes in global memory.
Status adaptParameters(llvm::Function &kernel);
/// Lets a kernel read a `byval` parameter in place, or else from a copy.
void placeValueParameters(llvm::Function &kernel);
/// Gives each generic pointer the address space that it is known to be in.
Status inferAddressSpaces(llvm::Module &module);

// Variables.cpp

/// The one declaration that names the workgroup memory which a launch adds.
llvm::GlobalVariable &getDynamicShared(llvm::Module &module);
/// Moves each variable to an address space that can hold it.
void placeVariables(llvm::Module &module);
/// Has kernels write the addresses that initialisers hold.
Status writeAddressesAtStart(llvm::Module &module);

// Calls.cpp and Recursion.cpp

/// Replaces each indirect call by a choice among direct ones.
void resolveIndirectCalls(llvm::Module &module);
/// Replaces each cycle of calls by a loop.
Status removeRecursion(llvm::Module &module, uint32_t stackBytes);
/// Leaves only calls of functions that know nothing of their invocation.
Status inlineCalls(llvm::Module &module);
/// Has a function copy its `byval` arguments itself.
void copyValueArguments(llvm::Function &function);

// CountedBarriers.cpp

/// Expresses the barriers that take a number of threads in those for all.
Status lowerCountedBarriers(llvm::Function &kernel);

// Library.cpp and OpenCL.cpp

/// Calls libdevice's function of this name, in the precision of the first
/// argument; a vector lane by lane. Scalars beside vectors go to every lane.
llvm::Value *callLibdevice(llvm::IRBuilderBase &b, llvm::StringRef name,
                           llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> arguments);
/// Replaces `frem` and intrinsics such as `llvm.exp` by calls of libdevice.
void lowerMathIntrinsics(llvm::Function &function);
void lowerOpenCLBuiltins(llvm::Function &function);

// Intrinsics.cpp and Operations.cpp

/// Reads a special register, such as "tid.x".
llvm::Value *readRegister(llvm::IRBuilderBase &b, const llvm::Twine &name);
/// The invocation's index in its workgroup.
llvm::Value *getLocalIndex(llvm::IRBuilderBase &b);
/// Expresses the NVVM intrinsics that the waist lacks in those that it has.
void lowerIntrinsics(llvm::Function &function);
/// Expands what no target has an instruction for.
void expandOperations(llvm::Function &function);

} // namespace coral::nvvm

#endif // CORAL_LIB_IMPORT_LLVM_PASSES_H
