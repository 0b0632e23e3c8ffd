//===- ResidentModule.h - A cubin in device memory ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVCOMPUTE_RESIDENTMODULE_H
#define CORAL_RUNTIME_NVCOMPUTE_RESIDENTMODULE_H

#include "NVCompute/Connection.h"
#include "NVCompute/LaunchDescriptor.h"
#include "coral/Binary/Cubin.h"

#include <functional>

namespace coral::runtime::nvidia {

/// One piece of memory holds a cubin's data, constant banks and code.
class ResidentModule final : public Module {
public:
  /// Refuses what the fields of a launch descriptor cannot express.
  static Status checkLimits(const binary::Cubin &cubin);
  static uint64_t imageBytes(const binary::Cubin &cubin);

  /// Gives a buffer over memory that it does not own.
  using Borrower =
      std::function<std::unique_ptr<Buffer>(uint64_t address, uint64_t bytes)>;

  ResidentModule(const binary::Cubin &cubin, Memory image,
                 const Borrower &borrow);

private:
  DeviceRange append(std::span<const uint8_t> bytes);

  Memory memory;
  uint64_t used = 0;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_RESIDENTMODULE_H
