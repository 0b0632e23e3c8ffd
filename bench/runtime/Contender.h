//===- Contender.h - A runtime under measurement --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BENCH_RUNTIME_CONTENDER_H
#define CORAL_BENCH_RUNTIME_CONTENDER_H

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace coral::bench {

/// Prints the message and ends the process.
[[noreturn]] void fail(const std::string &message);

struct Allocation {
  /// The runtime's own.
  uintptr_t handle = 0;
  uint64_t bytes = 0;
};

/// A launch of an entry point of kernels.wgsl.
struct Call {
  std::string_view entry;
  uint32_t groups;
  Allocation source, result;
  struct {
    uint32_t mask, salt;
  } params;
};

/// Every call waits for its work, and ends the process if it fails.
class Contender {
public:
  virtual ~Contender() = default;

  virtual std::string name() const = 0;
  virtual Allocation allocate(uint64_t bytes) = 0;
  virtual void free(Allocation memory) = 0;
  /// Pinned memory, which lasts as long as the contender.
  virtual void *allocateHost(uint64_t bytes) = 0;
  virtual void write(Allocation to, const void *from, size_t bytes) = 0;
  virtual void read(void *to, Allocation from, uint64_t offset,
                    size_t bytes) = 0;
  virtual void launch(const Call &call) = 0;
  /// Replaces what `replay` runs.
  virtual void record(std::span<const Call> calls) = 0;
  virtual void replay() = 0;
};

/// Coral's C interface on `device`, or on the best one if that is empty.
std::unique_ptr<Contender> openCoral(const std::string &device,
                                     std::span<const uint8_t> binary);
/// NVIDIA's libcuda, called directly, with the same binary.
std::unique_ptr<Contender> openLibcuda(std::span<const uint8_t> binary);

} // namespace coral::bench

#endif // CORAL_BENCH_RUNTIME_CONTENDER_H
