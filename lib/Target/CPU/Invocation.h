//===- Invocation.h - A kernel as a function of one invocation ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_CPU_INVOCATION_H
#define CORAL_TARGET_CPU_INVOCATION_H

#include "coral/Binary/HostABI.h"
#include "coral/Binary/KernelInfo.h"
#include "coral/Support/Result.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"

namespace coral::cpu {

namespace host = binary::host;

/// How the invocations of a workgroup take turns.
enum class Schedule : uint8_t {
  Run,    ///< Each runs to its end.
  Phases, ///< Each gang runs to the next barrier, and then each again.
  Resume, ///< Lanes suspend one by one, and the device resumes them.
};

/// An ordinary function that runs one invocation of a kernel, and is passed
/// everything that a GPU keeps in special registers. Once vectorised, it runs a
/// *gang* of neighbouring invocations, and is passed those of the first.
///
/// Its entry block is the prologue. That runs again whenever the invocation
/// resumes, so it has no effects, and what it computes is never saved.
class Invocation {
public:
  /// The function's arguments.
  enum Arg : unsigned {
    Workgroup, ///< A host::Workgroup.
    Frame,     ///< By the Schedule: the frame of all, the gang or the subgroup.
    LocalX,
    LocalY,
    LocalZ,
    Index,    ///< The invocation's index in the workgroup.
    Subgroup, ///< A host::Subgroup, with Schedule::Resume.
    Region,   ///< Where to start.
    GangLane, ///< The invocation's index in its gang.
    Lanes,    ///< A bit for each invocation of the gang that takes part.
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
  llvm::Value *lane() const;
  /// The address of this lane's element in the array at `offset` of the
  /// host::Subgroup.
  llvm::Value *laneField(llvm::IRBuilderBase &builder, size_t offset) const;

  /// Reads an extent of the size of `workgroup`, unless the kernel fixes it.
  llvm::Value *workgroupSize(llvm::IRBuilderBase &builder,
                             llvm::Value *workgroup, unsigned axis) const;

  /// The invocations of a workgroup, or zero if the launch chooses.
  uint64_t fixedCount() const {
    return uint64_t(fixedSize[0]) * fixedSize[1] * fixedSize[2];
  }

  /// Computes the three ids from Index, so that a gang may span rows.
  void deriveIdsFromIndex();
  bool idsFollowIndex() const { return hasDerivedIds; }

  Schedule schedule = Schedule::Run;
  /// The invocations of a gang.
  unsigned width = 1;

private:
  llvm::Function *body = nullptr;
  mutable llvm::WeakVH laneIndex;
  std::array<uint32_t, 3> fixedSize{};
  bool hasDerivedIds = false;
};

/// Memory that the function keeps outside the stack. With Schedule::Resume, the
/// lanes of a subgroup share a frame in which each slot is an array with an
/// element per lane, so that one vector access reaches the same value of all
/// lanes. With Schedule::Phases, a gang's frame starts with its state.
class FrameLayout {
public:
  struct Slot {
    uint64_t offset;
    uint64_t stride;
  };

  explicit FrameLayout(const Invocation &invocation)
      : invocation(invocation),
        end(invocation.schedule == Schedule::Phases ? sizeof(uint32_t) : 0) {}

  Slot allocate(uint64_t size, llvm::Align align);
  llvm::Value *address(llvm::IRBuilderBase &builder, Slot slot) const;
  /// What one call takes, or with Schedule::Resume one lane.
  uint64_t bytes() const { return llvm::alignTo(end, host::memoryAlignment); }

private:
  const Invocation &invocation;
  uint64_t end;
};

/// Loads a field of a structure that does not change during a call.
llvm::Value *loadInvariant(llvm::IRBuilderBase &builder, llvm::Type *type,
                           llvm::Value *base, uint64_t offset);

/// Says that the cpu target cannot compile `what`, which `instruction` needs.
Failure unsupported(const llvm::Instruction &instruction,
                    const llvm::Twine &what);

} // namespace coral::cpu

#endif // CORAL_TARGET_CPU_INVOCATION_H
