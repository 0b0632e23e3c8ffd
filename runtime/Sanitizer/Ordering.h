//===- Ordering.h - Which accesses happen before which --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Vector clocks, kept sparse: a barrier only raises a floor, so a kernel
// without fences and subgroup barriers needs no vector at all.

#ifndef CORAL_RUNTIME_SANITIZER_ORDERING_H
#define CORAL_RUNTIME_SANITIZER_ORDERING_H

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace coral::runtime::sanitizer {

/// A moment of an invocation. Its clock starts at one, and rises when it
/// synchronises.
struct Stamp {
  /// In the launch.
  uint32_t invocation = 0;
  uint32_t clock = 0;
};

/// The moments of one workgroup that have passed for an observer: all below
/// `floor`, and for some invocations those up to a clock.
struct WorkgroupClocks {
  uint32_t floor = 0;
  /// Sorted by the invocation.
  std::vector<std::pair<uint32_t, uint32_t>> clocks;
};

/// The same for any workgroups, sorted by their index. Null is empty. It never
/// changes, so that all who leave a barrier can share one.
using Knowledge = std::shared_ptr<const std::vector<
    std::pair<uint32_t, std::shared_ptr<const WorkgroupClocks>>>>;

/// Workgroups must come one after another. All `local` are indices in the
/// current one.
class Ordering {
public:
  explicit Ordering(uint32_t workgroupSize) : invocations(workgroupSize) {}

  void startWorkgroup(uint32_t index);

  Stamp now(uint32_t local) const {
    return {first + local, invocations[local].clock};
  }
  /// Whether `earlier` happens before what the invocation does now.
  bool precedes(Stamp earlier, uint32_t local) const {
    if (earlier.invocation >= first &&
        (earlier.clock < floor || earlier.invocation == first + local))
      return true;
    return invocations[local].known && isKnown(earlier, local);
  }

  /// All that wait at a barrier must have arrived before the first leaves.
  void leaveBarrier(uint32_t local);
  void leaveSubgroupBarrier(uint32_t local, uint32_t lanes);

  // What precedes a fence reaches whoever atomically reads what the fenced
  // invocation atomically writes later.
  void fence(uint32_t local, bool isForDevice);
  void readAtomically(uint32_t local, uint64_t address);
  void writeAtomically(uint32_t local, uint64_t address, bool isStorage);

private:
  struct Invocation {
    uint32_t clock = 1;
    /// Another invocation has done the work of the barrier that it waits at.
    bool isReleased = false;
    Knowledge known;
    /// What its fences have made ready to pass on.
    Knowledge forWorkgroup, forDevice;
  };

  bool isKnown(Stamp earlier, uint32_t local) const;
  Knowledge describe(std::vector<std::pair<uint32_t, uint32_t>> clocks) const;
  /// Makes the invocations share all that they know.
  void gather(const std::vector<uint32_t> &locals, Knowledge more);

  std::vector<Invocation> invocations;
  /// The launch's index of the first of them.
  uint32_t first = 0;
  /// All clocks before the last barrier are below this.
  uint32_t floor = 1;
  /// What atomic writes have left at an address.
  std::unordered_map<uint64_t, Knowledge> leftForWorkgroup, leftForDevice;
};

} // namespace coral::runtime::sanitizer

#endif // CORAL_RUNTIME_SANITIZER_ORDERING_H
