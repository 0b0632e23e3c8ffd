//===- Driver.h - Finding and opening devices -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_DRIVER_H
#define CORAL_RUNTIME_DRIVER_H

#include "coral/Runtime/Device.h"

#include <chrono>
#include <functional>

namespace coral::runtime {

struct DeviceOptions {
  /// How long one launch or copy may take before the device counts as hung.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  /// Has `cpu` run the workgroups one after another, in their order.
  bool isSerial = false;
};

enum class DeviceKind : uint8_t { GPU, CPU, Emulator };

/// One way to reach devices.
struct Driver {
  /// The part of a device's id before the colon.
  std::string_view name;
  DeviceKind kind;
  /// The devices that it can open. The failure says why there is none.
  Result<std::vector<DeviceInfo>> (*enumerate)();
  /// `which` is the part of the id after the colon, or empty for the first.
  Result<std::unique_ptr<Device>> (*open)(std::string_view which,
                                          const DeviceOptions &options);
};

extern const Driver nvidiaDriver;
extern const Driver nouveauDriver;
extern const Driver cudaDriver;
extern const Driver cpuDriver;
extern const Driver emuDriver;

/// Every driver, best first, after those that CORAL_DRIVER_PREFERENCE (names
/// separated by commas) moves to the front.
Result<std::vector<const Driver *>> driversByPreference();

/// The driver of a device id such as "nvidia:1".
Result<const Driver *> findDriver(std::string_view id);

/// Opens the device `id`, or the best one present if `id` is empty.
Result<std::unique_ptr<Device>> openDevice(std::string_view id,
                                           const DeviceOptions &options = {});

/// Opens the best device that `isSuitable` accepts. No driver after its own is
/// touched.
Result<std::unique_ptr<Device>>
openBestDevice(const std::function<bool(const DeviceInfo &)> &isSuitable,
               const DeviceOptions &options = {});

} // namespace coral::runtime

#endif // CORAL_RUNTIME_DRIVER_H
