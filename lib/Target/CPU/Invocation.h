//===- Invocation.h - A kernel as a function of one invocation ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_CPU_INVOCATION_H
#define CORAL_TARGET_CPU_INVOCATION_H

#include "coral/Binary/HostABI.h"
#include "coral/Binary/KernelInfo.h"
#include "coral/Support/Result.h"
#include "llvm/IR/IRBuilder.h"

namespace coral::cpu {

namespace host = binary::host;

/// An ordinary function that runs one invocation of a kernel, and is passed
/// everything that a GPU keeps in special registers.
///
/// Its entry block is the prologue. That runs again whenever the invocation
/// resumes, so it has no effects, and what it computes is never saved.
class Invocation {
public:
  /// The function's arguments. The last two matter only if it suspends.
  enum Arg : unsigned {
    Workgroup, ///< A host::Workgroup.
    Frame,     ///< The frame of the subgroup, or of all if it never suspends.
    LocalX,
    LocalY,
    LocalZ,
    Index,    ///< The invocation's index in the workgroup.
    Subgroup, ///< A host::Subgroup.
    Region,   ///< Where to start.
    ArgCount,
  };

  /// Takes the body of `kernel`, and erases what is left.
  static Result<Invocation> create(llvm::Function &kernel,
                                   const binary::KernelInfo &info);

  llvm::Function &function() const { return *body; }
  llvm::Value *arg(Arg which) const { return body->getArg(which); }
  /// The last instruction of the prologue.
  llvm::Instruction *prologueEnd() const {
    return body->getEntryBlock().getTerminator();
  }
  /// The invocation's index in its subgroup.
  llvm::Value *lane() const { return laneIndex; }
  /// The address of this lane's element in the array at `offset` of the
  /// host::Subgroup.
  llvm::Value *laneField(llvm::IRBuilderBase &builder, size_t offset) const;

  /// Reads an extent of the size of `workgroup`, unless the kernel fixes it.
  llvm::Value *workgroupSize(llvm::IRBuilderBase &builder,
                             llvm::Value *workgroup, unsigned axis) const;

  /// Whether it holds a barrier or a subgroup operation.
  bool suspends = false;

private:
  llvm::Function *body = nullptr;
  llvm::Value *laneIndex = nullptr;
  std::array<uint32_t, 3> fixedSize{};
};

/// Memory that an invocation keeps outside the stack. The lanes of a subgroup
/// share a frame in which each slot is an array with an element per lane, so
/// that one vector access reaches the same value of all lanes.
class FrameLayout {
public:
  struct Slot {
    uint64_t offset;
    uint64_t stride;
  };

  explicit FrameLayout(const Invocation &invocation) : invocation(invocation) {}

  Slot allocate(uint64_t size, llvm::Align align);
  llvm::Value *address(llvm::IRBuilderBase &builder, Slot slot) const;
  /// What one invocation takes.
  uint64_t bytes() const { return llvm::alignTo(end, host::memoryAlignment); }

private:
  const Invocation &invocation;
  uint64_t end = 0;
};

/// Loads a field of a structure that does not change during a call.
llvm::Value *loadInvariant(llvm::IRBuilderBase &builder, llvm::Type *type,
                           llvm::Value *base, uint64_t offset);

/// Says that the cpu target cannot compile `what`, which `instruction` needs.
Failure unsupported(const llvm::Instruction &instruction,
                    const llvm::Twine &what);

} // namespace coral::cpu

#endif // CORAL_TARGET_CPU_INVOCATION_H
