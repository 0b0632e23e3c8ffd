//===- WidenAccesses.h - Memory accesses of a gang ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_CPU_SIMD_WIDENACCESSES_H
#define CORAL_LIB_TARGET_CPU_SIMD_WIDENACCESSES_H

#include "GangBuilder.h"
#include "Vectorise.h"

namespace coral::cpu {

/// An idle lane, or one whose bounds check fails, never touches its address.
/// Where lanes write to one place, the last wins.
class AccessWidener {
public:
  AccessWidener(GangBuilder &gang, const SIMDOptions &options)
      : gang(gang), options(options) {}

  /// Each builds an instruction that has the Form of its name.
  llvm::Value *consecutive(llvm::Instruction &instruction);
  llvm::Value *scattered(llvm::Instruction &instruction);
  void reduced(llvm::AtomicRMWInst &atomic);

  /// To be called when the active lanes change.
  void startBlock() {
    redirected.clear();
    unrolledLanes = 0;
  }

private:
  using Addresses = llvm::SmallVector<llvm::Value *, 16>;

  /// The value of an address or index in lane 0. Narrows `isLinear` to when the
  /// other lanes follow it by Shapes::strideUnlessWrapping.
  llvm::Value *firstOf(llvm::Value *original, llvm::Value *&isLinear);
  void requireNoWrap(llvm::Value *index, bool isSigned, llvm::Value *&isLinear);
  llvm::Value *accessLane(const MemoryAccess &access, llvm::Value *address,
                          llvm::Value *lane);
  llvm::Value *loopOverLanes(const MemoryAccess &access, llvm::Value *lanes);
  bool canGather(const MemoryAccess &access) const;
  /// A gather or scatter instruction.
  llvm::Value *gather(const MemoryAccess &access, llvm::Value *lanes);
  /// An address for each lane, which is harmless where `guard` fails or the
  /// lane is idle.
  Addresses addressesOf(llvm::Value *pointer, llvm::Value *guard, bool writes);
  /// Zeros for idle lanes to read, or a place for them to write.
  llvm::Value *decoy(bool writes);

  GangBuilder &gang;
  const SIMDOptions &options;
  llvm::AllocaInst *sink = nullptr;
  /// The scalar accesses that scattered ones of this block have asked for.
  unsigned unrolledLanes = 0;
  /// Members of one structure share the work on their addresses.
  llvm::DenseMap<std::tuple<llvm::Value *, llvm::Value *, unsigned>, Addresses>
      redirected;
};

} // namespace coral::cpu

#endif // CORAL_LIB_TARGET_CPU_SIMD_WIDENACCESSES_H
