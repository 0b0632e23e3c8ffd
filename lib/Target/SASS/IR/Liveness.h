//===- Liveness.h - Live values and register pressure ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_IR_LIVENESS_H
#define CORAL_LIB_TARGET_SASS_IR_LIVENESS_H

#include "IR/MachineIR.h"

namespace coral::sass {

/// A number of registers of each class.
struct Pressure {
  int &operator[](RegClass regClass) { return counts[unsigned(regClass)]; }
  int operator[](RegClass regClass) const { return counts[unsigned(regClass)]; }

  Pressure &operator+=(const Pressure &other) {
    for (unsigned i = 0; i < numRegClasses; ++i)
      counts[i] += other.counts[i];
    return *this;
  }
  void raiseTo(const Pressure &other) {
    for (unsigned i = 0; i < numRegClasses; ++i)
      counts[i] = std::max(counts[i], other.counts[i]);
  }

  std::array<int, numRegClasses> counts{};
};

/// The values that are live at the edges of each block, in increasing order. A
/// phi's result is not live into its block; its sources are live out of the
/// predecessors.
struct Liveness {
  explicit Liveness(const Function &function);

  bool isLiveOut(BlockId block, Value value) const {
    return std::ranges::binary_search(out[block], value);
  }

  std::vector<std::vector<Value>> in, out;
};

/// The greatest pressure within each block, and within the function.
std::vector<Pressure> getBlockPressures(const Function &function,
                                        const Liveness &liveness);
Pressure getMaxPressure(const Function &function);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_IR_LIVENESS_H
