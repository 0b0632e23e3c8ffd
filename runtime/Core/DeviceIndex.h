//===- DeviceIndex.h - The number in a device's id ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_DEVICEINDEX_H
#define CORAL_RUNTIME_CORE_DEVICEINDEX_H

#include "coral/Support/Result.h"
#include "coral/Support/Text.h"

namespace coral::runtime {

/// The N of "driver:N", checked against the number of devices.
inline Result<size_t> parseDeviceIndex(std::string_view driver,
                                       std::string_view which, size_t count) {
  std::optional<uint64_t> index = which.empty() ? 0 : parseUnsigned(which);
  if (!index)
    return usageFailure(concat("expected a number after '", driver, ":'"));
  if (*index >= count)
    return deviceFailure(concat("there ", count == 1 ? "is" : "are", " only ",
                                count, ", counted from ", driver, ":0"));
  return *index;
}

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_DEVICEINDEX_H
