//===- Session.h - The device behind the mgpu entry points ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_MLIRRUNNER_SESSION_H
#define CORAL_RUNTIME_MLIRRUNNER_SESSION_H

#include "coral/Runtime/Device.h"

namespace coral::runtime::mgpu {

/// A device and its memory, named by raw pointers as in CUDA. Every call
/// returns when its work is done.
class Session {
public:
  Result<Module *> load(std::span<const uint8_t> object);
  void unload(Module *module);
  /// `params` has a pointer to the value of each parameter.
  Status launch(const Kernel &kernel, Dim3 groups, Dim3 block,
                uint32_t dynamicSharedBytes, std::span<void *const> params);

  Result<void *> allocate(uint64_t bytes, bool isHostShared);
  Status free(void *pointer);
  /// Each side may be in the host's memory or in the device's.
  Status copy(void *to, const void *from, uint64_t bytes);
  Status fill(void *to, std::span<const uint8_t> pattern, uint64_t count);

  /// Lets kernels use host memory. A launch that is given a pointer into it
  /// copies it to the device and back.
  void share(void *start, uint64_t bytes);
  void unshare(void *start);

private:
  struct Place {
    /// Null for the host's memory.
    Buffer *buffer = nullptr;
    uint64_t offset = 0;
  };
  struct SharedRange {
    std::span<uint8_t> host;
    /// Made when a launch first needs it.
    std::unique_ptr<Buffer> mirror;
    /// From allocate(), and so for free() to release.
    bool isOwned = false;

    /// Where `host` starts in the mirror, which keeps its alignment.
    uint64_t skew() const;
    Status upload(Device &device);
    Status download();
  };

  /// Opens CORAL_DEVICE, or else the best device that runs `target`, which may
  /// be empty. The first call decides.
  Result<Device *> getDevice(std::string_view target = {});
  Place locate(const void *pointer) const;
  SharedRange *findShared(uint64_t address);

  std::unique_ptr<Device> device;
  std::vector<std::unique_ptr<Module>> modules;
  /// By address.
  std::map<uint64_t, std::unique_ptr<Buffer>> buffers;
  std::map<uint64_t, SharedRange> shared;
};

/// Compiles bitcode or PTX with libcoral, which is loaded only for this.
Result<std::vector<uint8_t>> compileObject(std::span<const uint8_t> object,
                                           const std::string &target);

} // namespace coral::runtime::mgpu

#endif // CORAL_RUNTIME_MLIRRUNNER_SESSION_H
