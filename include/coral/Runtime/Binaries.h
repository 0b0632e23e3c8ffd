//===- Binaries.h - Which devices a binary runs on ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_BINARIES_H
#define CORAL_RUNTIME_BINARIES_H

#include "coral/Binary/Cubin.h"
#include "coral/Binary/Note.h"
#include "coral/Runtime/Device.h"

namespace coral::runtime {

/// The target and the kernels of a binary of any target, Coral's or a foreign
/// cubin.
Result<binary::Note> describeBinary(binary::Bytes bytes);

/// Whether code for `target` runs on the device.
bool canRun(const DeviceInfo &device, std::string_view target);

/// The same, as a failure that says what to do.
Status checkTarget(const DeviceInfo &device, std::string_view target);

/// Reads a cubin, after checking that the device runs it.
Result<binary::Cubin> readCubinFor(const DeviceInfo &device,
                                   binary::Bytes bytes);

} // namespace coral::runtime

#endif // CORAL_RUNTIME_BINARIES_H
