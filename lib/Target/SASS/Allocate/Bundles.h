//===- Bundles.h - Values that share registers ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_ALLOCATE_BUNDLES_H
#define CORAL_LIB_TARGET_SASS_ALLOCATE_BUNDLES_H

#include "IR/MachineIR.h"

namespace coral::sass {

/// Instruction `i` of the function reads at 2i and writes at 2i + 1.
struct Segment {
  uint32_t start, end;
  /// The original of the value. Copies of one original may share a register.
  Value content;
};

/// Values that get 1, 2 or 4 consecutive registers together.
struct Bundle {
  RegClass regClass;
  /// For each register, when it is in use: sorted and disjoint.
  SmallVector<SmallVector<Segment, 1>, 1> slots;
  /// Empty once the bundle has been merged into another.
  SmallVector<Value, 2> members;

  unsigned getWidth() const { return slots.size(); }
};

struct Bundles {
  struct Place {
    uint32_t bundle = noIndex;
    uint32_t slot = 0;
  };

  std::vector<Bundle> bundles;
  /// Where each value is.
  std::vector<Place> places;
  uint32_t numPositions = 0;
};

/// Isolates every constraint on registers with a copy, which can always be met
/// (Sreedhar et al., "Translating out of static single assignment form", method
/// I), then merges the two sides of each copy, hottest first, unless they are
/// live at once with different contents.
Bundles formBundles(Function &function);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_ALLOCATE_BUNDLES_H
