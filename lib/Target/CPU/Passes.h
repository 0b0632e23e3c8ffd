//===- Passes.h - From the waist to host code -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The steps, in the order in which CPUTarget.cpp runs them.

#ifndef CORAL_TARGET_CPU_PASSES_H
#define CORAL_TARGET_CPU_PASSES_H

#include "Invocation.h"
#include "coral/Optimizer/MemoryAccess.h"

namespace coral::cpu {

/// A kernel that never suspends keeps variables up to this size on the stack.
constexpr uint64_t largestStackVariable = 1024;

/// Rewrites arithmetic that the host lacks or would round differently.
void lowerArithmetic(llvm::Function &function);

/// Hides where the bits of an f16 come from. With AVX-512, LLVM 22 would cast
/// a mask register to f16, and then find no instruction for that.
void isolateHalfCasts(llvm::Function &function);

/// Inlines each function that needs to know its invocation: it reads an id,
/// suspends, or has workgroup memory or a large variable.
Status inlineHelpers(llvm::Module &module);

/// Replaces reads of special registers.
void lowerIds(const Invocation &invocation);

/// A call that stands for a barrier or a subgroup operation. Its operands and
/// result are those of a lane in host::Subgroup.
struct Suspension {
  static constexpr llvm::StringLiteral name = "coral.suspend";
  static std::optional<Suspension> match(const llvm::Instruction &instruction);
  static std::vector<Suspension> findAll(llvm::Function &function);

  host::Wait wait() const;
  llvm::Value *mask() const { return call->getArgOperand(1); }
  llvm::Value *value() const { return call->getArgOperand(2); }
  llvm::Value *source() const { return call->getArgOperand(3); }

  llvm::CallInst *call;
};

/// Rewrites barriers and subgroup operations as suspensions.
Status lowerCollectives(const Invocation &invocation);

/// Places workgroup variables in host::Workgroup::memory, and gives their size.
uint64_t placeWorkgroupVariables(const Invocation &invocation);

/// Moves the variables that cannot stay on the stack into the frame.
Status placePrivateVariables(const Invocation &invocation, FrameLayout &frame);

/// Makes the function return at each suspension and start at any of them.
void splitRegions(const Invocation &invocation, FrameLayout &frame);

/// In which order the invocations of one call run.
enum class Order : uint8_t { Ascending, Descending };

/// Wraps the invocation in the loop that the device calls, and erases it.
llvm::Function *buildEntry(const Invocation &invocation, llvm::StringRef symbol,
                           Order order, const FrameLayout &frame);

/// Makes every loop poll host::stopSymbol, and turns traps into stops.
void pollStop(llvm::Module &module);
/// Says that the loop which `latch` repeats ends soon, and need not poll.
void markBounded(llvm::Instruction &latch);

/// Maps the GPU's scopes to the host's. A workgroup runs on one thread.
void lowerAtomics(llvm::Function &function);

} // namespace coral::cpu

#endif // CORAL_TARGET_CPU_PASSES_H
