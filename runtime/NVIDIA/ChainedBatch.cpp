//===- ChainedBatch.cpp - A batch whose descriptors stay on the GPU -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/ChainedBatch.h"
#include "NVIDIA/LaunchDescriptor.h"

#include <algorithm>

namespace coral::runtime::nvidia {

uint64_t ChainedBatch::descriptorMemoryBytes(const isa::Chip &chip,
                                             std::span<const Step> steps) {
  uint64_t bytes = 0;
  for (const Step &step : steps)
    if (const Launch *launch = std::get_if<Launch>(&step))
      bytes += descriptorBytes(chip, *launch);
  return bytes;
}

Commands &ChainedBatch::currentSubmission() {
  constexpr size_t mostWords = 1 << 16;
  if (submissions.empty() || submissions.back().words().size() > mostWords)
    submissions.emplace_back().invalidateShaderCaches();
  else
    channel.addBarrier(submissions.back());
  return submissions.back();
}

ChainedBatch::ChainedBatch(std::vector<Step> recording, const isa::Chip &chip,
                           Channel &channel, Memory memory,
                           uint32_t localBytesPerThread)
    : Batch(std::move(recording)), chip(chip), channel(channel),
      descriptors(std::move(memory)) {
  auto isLaunch = [&](size_t i) {
    return i < steps().size() && std::holds_alternative<Launch>(steps()[i]);
  };
  uint64_t used = 0;
  for (size_t i = 0; i < steps().size(); ++i) {
    offsets.push_back(used);
    if (const Copy *copy = std::get_if<Copy>(&steps()[i])) {
      currentSubmission().copy(copy->to->address() + copy->toOffset,
                               copy->from->address() + copy->fromOffset,
                               copy->bytes);
      continue;
    }
    const Launch &launch = std::get<Launch>(steps()[i]);
    used += descriptorBytes(chip, launch);
    Placement placement{descriptors.address + offsets[i],
                        isLaunch(i + 1) ? descriptors.address + used : 0,
                        localBytesPerThread};
    std::ranges::copy(describeLaunch(chip, launch, placement),
                      descriptors.host + offsets[i]);
    if (i == 0 || !isLaunch(i - 1))
      currentSubmission().launch(placement.address);
  }
}

void ChainedBatch::paramsChanged(size_t step) {
  std::ranges::copy(std::get<Launch>(steps()[step]).params,
                    descriptors.host + offsets[step] + paramsOffset(chip));
}

Status ChainedBatch::replay() {
  for (const Commands &commands : submissions)
    CORAL_TRY(channel.submitAndWait(commands, steps().size()));
  return {};
}

} // namespace coral::runtime::nvidia
