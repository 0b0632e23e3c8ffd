//===- Profiling.h - An emulator that keeps a profile ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_PROFILING_H
#define CORAL_RUNTIME_PROFILING_H

#include "coral/Emulator/Profile.h"
#include "coral/Runtime/Device.h"

namespace coral::runtime {

/// Opens the emulator of a chip such as "sm_90". Its launches, which must all
/// be of one kernel, add to `profile`.
Result<std::unique_ptr<Device>> openProfilingEmulator(std::string_view chip,
                                                      emu::Profile &profile);

} // namespace coral::runtime

#endif // CORAL_RUNTIME_PROFILING_H
