//===- Devices.cpp - Errors, devices, buffers and modules in C ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CAPI/Handles.h"
#include "coral/Runtime/Binaries.h"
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
  return {info.id.c_str(),         info.name.c_str(), info.target.c_str(),
          info.pciAddress.c_str(), info.memoryBytes,  info.computeUnits,
          info.f64Ratio,           info.numaNode,     info.pciPath.c_str(),
          info.linkBytesPerSecond};
}

CoralError *coralListDevices(void (*visit)(const CoralDeviceInfo *, void *),
                             void *context) {
  return reportErrors(
      __func__, {reinterpret_cast<void *>(visit)}, [&]() -> Status {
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
  return reportErrors(__func__, {device}, [&]() -> Status {
    DeviceOptions options;
    if (timeoutMs)
      options.timeout = std::chrono::milliseconds(timeoutMs);
    Result<std::unique_ptr<Device>> opened = openDevice(id ? id : "", options);
    CORAL_TRY(opened);
    std::shared_ptr<SharedDevice> shared(new SharedDevice{std::move(*opened)});
    *device = new CoralDevice{shared, viewOf(shared->device->info())};
    return {};
  });
}

const CoralDeviceInfo *coralDeviceInfo(const CoralDevice *device) {
  return &device->info;
}

CoralError *coralDeviceWait(CoralDevice *device) {
  return reportErrors(__func__, {device},
                      [&] { return device->shared->worker.wait(); });
}

void coralDeviceRelease(CoralDevice *device) {
  if (device)
    device->shared->worker.finish();
  delete device;
}

template <typename Handle, typename Make>
static Status createHandle(CoralDevice *device, Handle **result, Make make) {
  auto owned = Handle::create(device->shared, make);
  CORAL_TRY(owned);
  *result = new Handle{*owned};
  return {};
}

CoralError *coralBufferCreate(CoralDevice *device, uint64_t bytes,
                              CoralBuffer **buffer) {
  return reportErrors(__func__, {device, buffer}, [&] {
    return createHandle(device, buffer,
                        [&](Device &on) { return on.allocate(bytes); });
  });
}

static Status write(const CoralBuffer &buffer, uint64_t offset,
                    std::span<const uint8_t> from) {
  return buffer.use([&](Buffer &to) { return to.write(offset, from); });
}

static Status read(const CoralBuffer &buffer, uint64_t offset,
                   std::span<uint8_t> to) {
  return buffer.use([&](Buffer &from) { return from.read(offset, to); });
}

CoralError *coralBufferWrite(CoralBuffer *buffer, uint64_t offset,
                             const void *from, size_t bytes) {
  return reportErrors(__func__, {buffer, dataOf(from, bytes)}, [&] {
    return write(*buffer, offset, {static_cast<const uint8_t *>(from), bytes});
  });
}

CoralError *coralBufferRead(CoralBuffer *buffer, uint64_t offset, void *to,
                            size_t bytes) {
  return reportErrors(__func__, {buffer, dataOf(to, bytes)}, [&] {
    return read(*buffer, offset, {static_cast<uint8_t *>(to), bytes});
  });
}

CoralError *coralBufferCopy(CoralBuffer *to, uint64_t toOffset,
                            CoralBuffer *from, uint64_t fromOffset,
                            uint64_t bytes) {
  return reportErrors(__func__, {to, from}, [&]() -> Status {
    Copy copy{to->object.get(), toOffset, from->object.get(), fromOffset,
              bytes};
    if (to->owner == from->owner)
      return to->owner->perform([&]() -> Status {
        Result<std::unique_ptr<Batch>> batch =
            to->owner->device->record({copy});
        CORAL_TRY(batch);
        return (*batch)->replay();
      });
    // Holding both devices' turns at once could deadlock.
    CORAL_TRY(checkCopy(copy));
    constexpr uint64_t chunkBytes = 32 << 20;
    std::vector<uint8_t> chunk;
    for (uint64_t done = 0; done < bytes; done += chunk.size()) {
      chunk.resize(std::min(bytes - done, chunkBytes));
      CORAL_TRY(read(*from, fromOffset + done, chunk));
      CORAL_TRY(write(*to, toOffset + done, chunk));
    }
    return {};
  });
}

uint64_t coralBufferSize(const CoralBuffer *buffer) {
  return buffer->object->size();
}

uint64_t coralBufferAddress(const CoralBuffer *buffer) {
  return buffer->object->address();
}

void coralBufferRelease(CoralBuffer *buffer) { delete buffer; }

CoralError *coralHostMemoryCreate(CoralDevice *device, size_t bytes,
                                  CoralHostMemory **memory) {
  return reportErrors(__func__, {device, memory}, [&] {
    return createHandle(device, memory,
                        [&](Device &on) { return on.allocateHost(bytes); });
  });
}

void *coralHostMemoryData(const CoralHostMemory *memory) {
  return memory->object->bytes().data();
}

void coralHostMemoryRelease(CoralHostMemory *memory) { delete memory; }

CoralError *coralModuleLoad(CoralDevice *device, const void *binary,
                            size_t bytes, CoralModule **module) {
  return reportErrors(__func__, {device, binary, module}, [&]() -> Status {
    CORAL_TRY(createHandle(device, module, [&](Device &on) {
      return loadBinary(on, {static_cast<const uint8_t *>(binary), bytes});
    }));
    for (const std::unique_ptr<Kernel> &kernel : (*module)->object->kernels()) {
      const coral::binary::KernelInfo &info = kernel->info();
      auto [x, y, z] = info.workgroupSize;
      (*module)->kernels.push_back(
          {info.name.c_str(), {x, y, z}, info.registers, info.sharedBytes});
    }
    return {};
  });
}

const CoralKernelInfo *coralModuleKernel(const CoralModule *module,
                                         size_t index) {
  return index < module->kernels.size() ? &module->kernels[index] : nullptr;
}

void coralModuleRelease(CoralModule *module) { delete module; }
