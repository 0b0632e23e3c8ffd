//===- Registry.cpp - Finding and opening devices -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AMDGPU/AMDDevice.h"
#include "coral/Runtime/Driver.h"
#include "coral/Support/Text.h"

#include <algorithm>
#include <cstdlib>

namespace coral::runtime {

/// Best first.
static const Driver *const drivers[] = {&nvidiaDriver, &nouveauDriver,
                                        &amdgpuDriver, &cudaDriver,
                                        &cpuDriver,    &emuDriver};

static std::string driverNames() {
  return joinWith(drivers, ", ",
                  [](const Driver *driver) { return driver->name; });
}

Result<const Driver *> findDriver(std::string_view id) {
  auto found =
      std::ranges::find(drivers, id.substr(0, id.find(':')), &Driver::name);
  if (found == std::end(drivers))
    return usageFailure(concat("unknown device '", id, "'; the kinds are ",
                               driverNames(),
                               ", and 'coral devices' lists those present"));
  return *found;
}

/// coralReef's variable may name drivers that Coral lacks.
static std::string getReefPreference() {
  const char *names = std::getenv("CORALREEF_DRIVER_PREFERENCE");
  std::string preference;
  for (std::string_view name : splitAt(names ? names : "", ','))
    if (auto driver = findDriver(name == "nvidia-drm" ? "nvidia" : name))
      preference += concat((*driver)->name, ",");
  return preference;
}

Result<std::vector<const Driver *>> driversByPreference() {
  std::vector<const Driver *> order(std::begin(drivers), std::end(drivers));
  const char *own = std::getenv("CORAL_DRIVER_PREFERENCE");
  std::string preference = own ? own : getReefPreference();
  auto unmoved = order.begin();
  for (std::string_view name : splitAt(preference, ',')) {
    if (name.empty())
      continue;
    auto found = std::ranges::find(order, name, &Driver::name);
    if (found == order.end())
      return usageFailure(concat("CORAL_DRIVER_PREFERENCE names '", name,
                                 "', which is not one of ", driverNames()));
    if (found >= unmoved)
      std::rotate(unmoved++, found, found + 1);
  }
  return order;
}

Result<std::unique_ptr<Device>>
openBestDevice(const std::function<bool(const DeviceInfo &)> &isSuitable,
               const DeviceOptions &options) {
  Result<std::vector<const Driver *>> order = driversByPreference();
  CORAL_TRY(order);
  std::string reasons;
  for (const Driver *driver : *order) {
    Result<std::vector<DeviceInfo>> devices = driver->enumerate();
    if (!devices) {
      reasons += concat("\n  ", driver->name, ": ", devices.failure().message);
      continue;
    }
    for (const DeviceInfo &info : *devices) {
      if (!isSuitable(info)) {
        reasons += concat("\n  ", info.id, ": it runs ", info.target);
        continue;
      }
      // A card that is present but does not open is worth hearing of; it is not
      // a reason to run a hundred times slower somewhere else.
      return openDevice(info.id, options);
    }
  }
  return deviceFailure("no device here can run this:" + reasons);
}

static Result<std::unique_ptr<Device>>
openAnyDevice(const DeviceOptions &options) {
  Result<std::vector<const Driver *>> order = driversByPreference();
  CORAL_TRY(order);
  // Listing cards wakes every one of them, which the usual case is spared.
  if (Result<std::unique_ptr<Device>> first = order->front()->open("", options))
    return first;
  return openBestDevice([](const DeviceInfo &) { return true; }, options);
}

Result<std::unique_ptr<Device>> openDevice(std::string_view id,
                                           const DeviceOptions &options) {
  if (id.empty())
    return openAnyDevice(options);
  Result<const Driver *> driver = findDriver(id);
  CORAL_TRY(driver);
  std::string_view which =
      id.substr(std::min((*driver)->name.size() + 1, id.size()));
  Result<std::unique_ptr<Device>> device = (*driver)->open(which, options);
  if (device)
    return device;
  return Failure{device.failure().kind,
                 concat("cannot open device '", id,
                        "': ", device.failure().message,
                        "\nnote: 'coral devices' lists the devices that are "
                        "present; --device cpu needs no GPU")};
}

} // namespace coral::runtime
