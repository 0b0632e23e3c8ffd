//===- Allocate.h - Spilling and register allocation ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_ALLOCATE_ALLOCATE_H
#define CORAL_LIB_TARGET_SASS_ALLOCATE_ALLOCATE_H

#include "IR/Liveness.h"
#include "coral/Support/Result.h"

namespace coral::sass {

/// Lowers the pressure of registers (to the stack) or of predicates (to
/// registers) to `limit`, as far as single instructions allow.
void spill(Function &function, RegClass regClass, unsigned limit);

struct Allocation {
  /// The register of each value.
  std::vector<uint8_t> registers;
  /// One more than the highest register of each class.
  Pressure counts;
};

/// Inserts the copies that tuples, guarded results and phis may need, and gives
/// every value a register, so that most of those copies vanish. Registers up to
/// `budget` are free to use; the counts may exceed that, and even the hardware.
Allocation allocateRegisters(Function &function, unsigned budget);

/// Follows the values through the registers, and checks that each instruction
/// finds its operands. Shares no logic with the allocator.
Status checkAllocation(const Function &function, const Allocation &allocation);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_ALLOCATE_ALLOCATE_H
