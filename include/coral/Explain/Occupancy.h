//===- Occupancy.h - How many warps a multiprocessor holds ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_EXPLAIN_OCCUPANCY_H
#define CORAL_EXPLAIN_OCCUPANCY_H

#include "coral/Explain/Report.h"

namespace coral::isa {
struct Chip;
} // namespace coral::isa
namespace coral::binary {
struct AMDChip;
} // namespace coral::binary

namespace coral::explain {

/// What one workgroup needs.
struct Demand {
  unsigned invocations = 0;
  unsigned registers = 0;
  uint32_t sharedBytes = 0;
  /// NVIDIA's named barriers.
  unsigned barriers = 0;
  /// AMD's.
  unsigned scalarRegisters = 0, waveSize = 32;
};

Occupancy computeOccupancy(const isa::Chip &chip, const Demand &demand);

/// On a compute unit, or from gfx10 on a pair of them.
Occupancy computeOccupancy(const binary::AMDChip &chip, const Demand &demand);

} // namespace coral::explain

#endif // CORAL_EXPLAIN_OCCUPANCY_H
