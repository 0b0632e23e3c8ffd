//===- Schedule.h - Orders the instructions of each block -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_SCHEDULE_SCHEDULE_H
#define CORAL_LIB_TARGET_SASS_SCHEDULE_SCHEDULE_H

#include "IR/Liveness.h"

namespace coral::sass {

/// Reorders each block to need fewer registers, if it finds a way.
void orderForPressure(Function &function, const isa::Timing &timing);

/// Reorders each block to hide latency. Wherever the pressure was within
/// `limits`, it stays so; elsewhere it does not grow.
void scheduleForLatency(Function &function, const isa::Timing &timing,
                        const Pressure &limits);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_SCHEDULE_SCHEDULE_H
