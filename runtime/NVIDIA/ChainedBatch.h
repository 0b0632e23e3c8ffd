//===- ChainedBatch.h - A batch whose descriptors stay on the GPU ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_CHAINEDBATCH_H
#define CORAL_RUNTIME_NVIDIA_CHAINEDBATCH_H

#include "NVIDIA/Channel.h"
#include "coral/ISA/Chip.h"
#include "coral/Runtime/Batch.h"

namespace coral::runtime::nvidia {

/// Neighbouring launches start one another on the GPU, so a replay sends a few
/// methods for each copy and none for each launch.
class ChainedBatch final : public Batch {
public:
  /// The memory that the descriptors of the steps take.
  static uint64_t descriptorMemoryBytes(const isa::Chip &chip,
                                        std::span<const Step> steps);

  ChainedBatch(std::vector<Step> steps, const isa::Chip &chip, Channel &channel,
               Memory descriptors, uint32_t localBytesPerThread);

  Status replay() override;

private:
  void paramsChanged(size_t step) override;
  /// The commands to add to. The pushbuffer limits their size.
  Commands &currentSubmission();

  const isa::Chip &chip;
  Channel &channel;
  Memory descriptors;
  /// Of each step's descriptor.
  std::vector<uint64_t> offsets;
  std::vector<Commands> submissions;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_CHAINEDBATCH_H
