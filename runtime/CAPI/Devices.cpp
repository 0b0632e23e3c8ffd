//===- Devices.cpp - Errors, devices, buffers and modules in C ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CAPI/Handles.h"
#include "coral/Runtime/Driver.h"

using namespace coral;
using namespace coral::runtime;

CoralErrorKind coralErrorKind(const CoralError *error) {
  return CoralErrorKind(error->failure.kind);
}

const char *coralErrorMessage(const CoralError *error) {
  return error->failure.message.c_str();
}

void coralErrorRelease(CoralError *error) { delete error; }

static CoralDeviceInfo viewOf(const DeviceInfo &info) {
  return {info.id.c_str(), info.name.c_str(), info.target.c_str(),
          info.pciAddress.c_str(), info.memoryBytes};
}

CoralError *coralListDevices(void (*visit)(const CoralDeviceInfo *, void *),
                             void *context) {
  return reportErrors([&]() -> Status {
    Result<std::vector<const Driver *>> drivers = driversByPreference();
    CORAL_TRY(drivers);
    for (const Driver *driver : *drivers)
      if (Result<std::vector<DeviceInfo>> devices = driver->enumerate())
        for (const DeviceInfo &device : *devices) {
          CoralDeviceInfo info = viewOf(device);
          visit(&info, context);
        }
    return {};
  });
}

CoralError *coralDeviceOpen(const char *id, uint32_t timeoutMs,
                            CoralDevice **device) {
  return reportErrors([&]() -> Status {
    DeviceOptions options;
    if (timeoutMs)
      options.timeout = std::chrono::milliseconds(timeoutMs);
    Result<std::unique_ptr<Device>> opened = openDevice(id ? id : "", options);
    CORAL_TRY(opened);
    auto shared = std::make_shared<SharedDevice>();
    shared->device = std::move(*opened);
    *device = new CoralDevice{shared, viewOf(shared->device->info())};
    return {};
  });
}

const CoralDeviceInfo *coralDeviceInfo(const CoralDevice *device) {
  return &device->info;
}

void coralDeviceRelease(CoralDevice *device) { delete device; }

template <typename Handle, typename Make>
static CoralError *createHandle(CoralDevice *device, Handle **result,
                                Make make) {
  return reportErrors([&]() -> Status {
    auto owned = Handle::create(device->shared, make);
    CORAL_TRY(owned);
    *result = new Handle{*owned};
    return {};
  });
}

CoralError *coralBufferCreate(CoralDevice *device, uint64_t bytes,
                              CoralBuffer **buffer) {
  return createHandle(device, buffer,
                      [&](Device &on) { return on.allocate(bytes); });
}

CoralError *coralBufferWrite(CoralBuffer *buffer, uint64_t offset,
                             const void *from, size_t bytes) {
  return buffer->use([&](Buffer &to) {
    return reportErrors([&] {
      return to.write(offset, {static_cast<const uint8_t *>(from), bytes});
    });
  });
}

CoralError *coralBufferRead(CoralBuffer *buffer, uint64_t offset, void *to,
                            size_t bytes) {
  return buffer->use([&](Buffer &from) {
    return reportErrors(
        [&] { return from.read(offset, {static_cast<uint8_t *>(to), bytes}); });
  });
}

void coralBufferRelease(CoralBuffer *buffer) { delete buffer; }

CoralError *coralModuleLoad(CoralDevice *device, const void *binary,
                            size_t bytes, CoralModule **module) {
  return createHandle(device, module, [&](Device &on) {
    return on.load({static_cast<const uint8_t *>(binary), bytes});
  });
}

void coralModuleRelease(CoralModule *module) { delete module; }
