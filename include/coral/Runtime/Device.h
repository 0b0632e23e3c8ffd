//===- Device.h - Devices, buffers, modules and launches ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What every driver implements. A device must outlive its buffers and modules,
// and one thread at a time may use it; several devices are independent.

#ifndef CORAL_RUNTIME_DEVICE_H
#define CORAL_RUNTIME_DEVICE_H

#include "coral/Binary/KernelInfo.h"
#include "coral/Support/Result.h"

#include <functional>
#include <map>
#include <memory>
#include <span>

namespace coral::runtime {

using Dim3 = std::array<uint32_t, 3>;

struct DeviceInfo {
  /// What opens it: "nvidia:0", "cpu", "emu:sm_90".
  std::string id;
  /// For people: "NVIDIA H100 80GB HBM3".
  std::string name;
  /// What to compile for: "sm_90", "cpu".
  std::string target;
  /// Zero if it uses the host's memory.
  uint64_t memoryBytes = 0;
  /// "0000:3b:00.0", or empty.
  std::string pciAddress;
  /// Multiprocessors, compute units or cores. Zero if unknown.
  uint32_t computeUnits = 0;
  /// How many f32 operations take the time of one in f64: 2 on a compute card,
  /// 32 or 64 on a consumer's. Zero if unknown.
  uint32_t f64Ratio = 0;
  /// The host's memory node that is nearest, or -1.
  int32_t numaNode = -1;
  /// The root complex and the bridges above it, each followed by '/'. The more
  /// of it two devices share, the nearer they are. May be empty.
  std::string pciPath;
  /// What its PCI link carries at best, each way. Zero if unknown.
  uint64_t linkBytesPerSecond = 0;
  /// It also loads PTX, which its driver compiles.
  bool compilesPTX = false;
};

/// Device memory. If it was allocated, its address is a multiple of
/// binary::bindingAlignment, and its first contents are undefined.
class Buffer {
public:
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  virtual ~Buffer() = default;

  /// What a kernel's pointer to the first byte holds.
  uint64_t address() const { return base; }
  uint64_t size() const { return bytes; }

  /// These check the range, and return when the copy is complete.
  Status write(uint64_t offset, std::span<const uint8_t> from);
  Status read(uint64_t offset, std::span<uint8_t> to) const;

protected:
  Buffer(uint64_t address, uint64_t size) : base(address), bytes(size) {}

  /// The range is inside the buffer and not empty.
  virtual Status copyIn(uint64_t offset, std::span<const uint8_t> from) = 0;
  virtual Status copyOut(uint64_t offset, std::span<uint8_t> to) const = 0;

private:
  uint64_t base;
  uint64_t bytes;
};

/// Memory of the host that its device copies to and from without a stop on the
/// way, and so at the full speed of its link. Its first contents are undefined.
class HostMemory {
public:
  HostMemory(const HostMemory &) = delete;
  HostMemory &operator=(const HostMemory &) = delete;
  virtual ~HostMemory() = default;

  std::span<uint8_t> bytes() const { return range; }

protected:
  explicit HostMemory(std::span<uint8_t> bytes) : range(bytes) {}

private:
  std::span<uint8_t> range;
};

class Log;

/// An entry point of a loaded module. Drivers derive from it, and may cast the
/// kernel of a launch back to their own type.
class Kernel {
public:
  explicit Kernel(binary::KernelInfo info) : description(std::move(info)) {}
  Kernel(const Kernel &) = delete;
  Kernel &operator=(const Kernel &) = delete;
  virtual ~Kernel() = default;

  const binary::KernelInfo &info() const { return description; }
  /// Whether its module prints or asserts, so that the host must look at the
  /// outcome of each launch.
  bool hasLog() const { return log != nullptr; }

private:
  friend class Device;

  binary::KernelInfo description;
  std::shared_ptr<Log> log;
};

/// A binary, loaded on a device. It owns its kernels and variables.
class Module {
public:
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;
  virtual ~Module() = default;

  std::span<const std::unique_ptr<Kernel>> kernels() const { return entries; }

  /// The kernel called `name`, or the only one if `name` is empty.
  Result<const Kernel *> findKernel(std::string_view name) const;

  /// The global and constant variables that the host may read and write, by
  /// name. They keep their contents from one launch to the next, and are only
  /// as aligned as they were declared.
  using Variables = std::map<std::string, std::unique_ptr<Buffer>, std::less<>>;
  const Variables &variables() const { return named; }
  Result<Buffer *> findVariable(std::string_view name) const;

protected:
  Module() = default;
  void addVariable(std::string_view name, std::unique_ptr<Buffer> variable) {
    named.emplace(name, std::move(variable));
  }
  void addKernel(std::unique_ptr<Kernel> kernel) {
    entries.push_back(std::move(kernel));
  }

private:
  std::vector<std::unique_ptr<Kernel>> entries;
  Variables named;
};

/// One dispatch. Arguments.h builds these and checks them against the kernel.
struct Launch {
  const Kernel *kernel = nullptr;
  /// No extent is zero.
  Dim3 groups{1, 1, 1};
  /// Equal to the kernel's workgroup size if it has one.
  Dim3 block{1, 1, 1};
  /// The parameter block: KernelInfo::paramBytes bytes, of any alignment.
  std::vector<uint8_t> params;
  /// Workgroup memory beyond the kernel's own variables.
  uint32_t dynamicSharedBytes = 0;
};

/// A copy within a device.
struct Copy {
  Buffer *to = nullptr;
  uint64_t toOffset = 0;
  const Buffer *from = nullptr;
  uint64_t fromOffset = 0;
  uint64_t bytes = 0;
};

using Step = std::variant<Launch, Copy>;
class Batch;

/// Takes all that a launch has printed.
using Printer = std::function<void(std::string_view)>;

class Device {
public:
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  virtual ~Device() = default;

  const DeviceInfo &info() const { return description; }

  /// `bytes` may be zero.
  virtual Result<std::unique_ptr<Buffer>> allocate(uint64_t bytes) = 0;

  /// The default gives ordinary memory.
  virtual Result<std::unique_ptr<HostMemory>> allocateHost(uint64_t bytes);

  /// Validates and loads a binary, of which it keeps no reference. A binary
  /// for another target is an input failure. loadBinary also takes a bundle.
  Result<std::unique_ptr<Module>> load(std::span<const uint8_t> binary);

  /// Runs the launches in order, each seeing the writes of those before it,
  /// and waits for the last. A failed assertion is an input failure, after
  /// which no further launch runs and the device stays usable.
  Status run(std::span<const Launch> launches);

  /// Runs `launch` `count` times back to back and gives the milliseconds that
  /// each took on the device.
  Result<std::vector<double>> time(const Launch &launch, unsigned count);

  /// Kernels print on standard output at first. With null, they print nothing.
  void setPrinter(Printer to) { printer = std::move(to); }

  /// Checks the steps, and prepares them for many replays.
  Result<std::unique_ptr<Batch>> record(std::vector<Step> steps);

  /// What the device counted during the last run(), by name.
  virtual std::map<std::string, uint64_t> counters() const { return {}; }

protected:
  explicit Device(DeviceInfo info);

  // These do the work of load(), run() and time(), but for the log.
  virtual Result<std::unique_ptr<Module>>
  loadImage(std::span<const uint8_t> binary) = 0;
  virtual Status runLaunches(std::span<const Launch> launches) = 0;
  /// The default reads the host's clock around runLaunches().
  virtual Result<std::vector<double>> timeLaunch(const Launch &launch,
                                                 unsigned count);

  /// The default replays through run(), and copies by way of the host.
  virtual Result<std::unique_ptr<Batch>> makeBatch(std::vector<Step> steps);

private:
  DeviceInfo description;
  Printer printer;
  /// The kernels own it, so that it goes before the driver does.
  std::weak_ptr<Log> log;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_DEVICE_H
