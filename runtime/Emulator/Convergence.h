//===- Convergence.h - How the lanes of a warp part and meet --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_EMULATOR_CONVERGENCE_H
#define CORAL_RUNTIME_EMULATOR_CONVERGENCE_H

#include "Step.h"

namespace coral::emu {

/// Executes an instruction that has no handler, for the last group of its warp.
/// It may add, remove and reorder the warp's groups.
void steer(Step &step);

/// Moves a group that can run to the end of the list, if there is one.
bool chooseGroup(Warp &warp);

/// Lets the warps go on if all of them wait at one block barrier.
bool releaseBarrier(Block &block);

} // namespace coral::emu

#endif // CORAL_RUNTIME_EMULATOR_CONVERGENCE_H
