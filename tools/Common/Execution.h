//===- Execution.h - A program and its data on one device -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_EXECUTION_H
#define CORAL_TOOLS_COMMON_EXECUTION_H

#include "Program.h"
#include "RunOptions.h"
#include "Source.h"

#include "coral/Runtime/Sanitizer.h"

namespace coral::tools {

using Sources = std::map<runtime::Slot, Source>;

Result<Sources> readSources(const RunOptions &options);

class Execution {
public:
  /// Loads the program and copies the sources, which must outlive the result.
  static Result<std::unique_ptr<Execution>>
  prepare(std::unique_ptr<runtime::Device> device, const Program &program,
          const Sources &sources, const RunOptions &options);

  /// Starts again from the sources, with another binary of the same program.
  Status restart(std::span<const uint8_t> binary, const RunOptions &options);

  const runtime::Device &device() const { return *gpu; }
  const runtime::Module &module() const { return *loaded; }
  const binary::KernelInfo &kernel() const { return launch.kernel->info(); }
  const std::vector<uint8_t> &params() const { return launch.params; }

  /// Until then, what the kernel prints is dropped.
  void setPrinter(runtime::Printer to) { gpu->setPrinter(std::move(to)); }
  /// For the next launch, which must be the last.
  Result<std::unique_ptr<runtime::Sanitizer>> attachSanitizer() const;

  Status run() { return gpu->run({&launch, 1}); }
  /// Launches once, and gives the milliseconds that it took.
  Result<std::vector<double>> runTimed() { return gpu->time(launch, 1); }
  /// Brings a GPU up to its working clock, then times `count` launches. An idle
  /// card needs about a second of load.
  Result<std::vector<double>>
  benchmark(unsigned count,
            std::chrono::milliseconds warmUp = std::chrono::seconds(1));

  runtime::DeviceKind deviceKind() const;
  /// The slots that the kernel may change.
  std::vector<runtime::Slot> writtenSlots() const;
  /// What a bound slot holds now.
  Result<OwnedBytes> read(runtime::Slot slot) const;
  /// The type that the kernel gives a slot's elements, or else its source.
  std::optional<ScalarType> elementType(runtime::Slot slot) const;
  /// The same, but data of unknown or mixed type is seen as words or as bytes.
  ScalarType viewOf(runtime::Slot slot) const;

private:
  explicit Execution(const Sources &sources) : sources(sources) {}

  Result<runtime::Arguments> upload(const binary::KernelInfo &kernel,
                                    const RunOptions &options);

  const Sources &sources;
  std::unique_ptr<runtime::Device> gpu;
  std::unique_ptr<runtime::Module> loaded;
  std::map<runtime::Slot, std::unique_ptr<runtime::Buffer>> buffers;
  runtime::Launch launch;
};

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_EXECUTION_H
