//===- Binaries.h - Which devices a binary runs on ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_BINARIES_H
#define CORAL_RUNTIME_BINARIES_H

#include "coral/Binary/Cubin.h"
#include "coral/Binary/Note.h"
#include "coral/Runtime/Device.h"

namespace coral::runtime {

/// Whether the bytes look like an ELF file or a bundle.
bool isBinary(binary::Bytes bytes);

/// The target and the kernels of a binary for one target: Coral's, its PTX
/// included, or a foreign cubin.
Result<binary::Note> describeBinary(binary::Bytes bytes);

/// The target of a binary, or those of a bundle's members.
Result<std::vector<std::string>> getTargets(binary::Bytes bytes);

/// The member of a bundle that suits the device best: native code before PTX,
/// and the latest chip of each. Any other binary is its own only member.
Result<binary::Bytes> chooseBinary(const DeviceInfo &device,
                                   binary::Bytes bytes);

/// Loads what chooseBinary gives.
Result<std::unique_ptr<Module>> loadBinary(Device &device, binary::Bytes bytes);

/// Whether code for `target` runs on the device.
bool canRun(const DeviceInfo &device, std::string_view target);

/// The same, as a failure that says what to do.
Status checkTarget(const DeviceInfo &device, std::string_view target);

/// Reads a cubin, after checking that the device runs it.
Result<binary::Cubin> readCubinFor(const DeviceInfo &device,
                                   binary::Bytes bytes);

} // namespace coral::runtime

#endif // CORAL_RUNTIME_BINARIES_H
