//===- Recording.cpp - Launches and copies as jobs for an AMD card --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AMDGPU/Recording.h"

#include "AMDGPU/ResidentKernel.h"
#include "coral/Support/Bytes.h"

namespace coral::runtime::amdgpu {

Result<std::vector<Job>>
Recording::write(const Card &card, AddressSpace &space, Memory &memory,
                 const std::function<void(Recording &)> &addSteps) {
  Recording recording(card, memory.address);
  addSteps(recording);
  recording.endJob();
  if (recording.bytes.size() <= memory.bytes) {
    std::ranges::copy(recording.bytes, memory.host);
    return std::move(recording.jobs);
  }
  Result<Memory> larger = space.allocate(std::bit_ceil(recording.bytes.size()),
                                         Place::Commands, "commands");
  CORAL_TRY(larger);
  memory = std::move(*larger);
  return write(card, space, memory, addSteps);
}

uint64_t Recording::append(std::span<const uint8_t> more) {
  // Commands need the same alignment as arguments. A scalar load may also read
  // somewhat past the arguments, where commands always follow.
  bytes.resize(
      roundUpTo(bytes.size(), binary::CodeObjectKernel::kernargAlignment));
  bytes.insert(bytes.end(), more.begin(), more.end());
  return bytes.size() - more.size();
}

void Recording::addJob(Ring ring, const Words &words, uint32_t steps) {
  uint32_t size = words.size() * sizeof(uint32_t);
  uint64_t offset =
      append({reinterpret_cast<const uint8_t *>(words.data()), size});
  jobs.push_back({ring, base + offset, size, steps});
}

void Recording::endJob() {
  if (packets)
    addJob(Ring::Compute, std::move(*packets).finish(), stepsInJob);
  packets.reset();
  stepsInJob = 0;
}

ComputePackets &Recording::startStep(bool isCopy) {
  using enum ComputePackets::Caches;
  if (stepsInJob == mostStepsPerJob)
    endJob();
  if (packets)
    packets->barrier(isCopy || followsCopy ? All : Shader);
  else
    packets.emplace(card);
  ++stepsInJob;
  followsCopy = isCopy;
  return *packets;
}

uint64_t Recording::launch(const Launch &launch) {
  const ResidentKernel &kernel = ResidentKernel::of(launch);
  uint64_t offset = append(kernel.getArguments(launch));
  startStep(false).dispatch(kernel.getDispatch(launch, base + offset));
  return offset;
}

uint64_t Recording::timedLaunch(const Launch &launch) {
  const ResidentKernel &kernel = ResidentKernel::of(launch);
  uint64_t arguments = append(kernel.getArguments(launch));
  uint64_t stamps = append(std::array<uint8_t, 2 * sizeof(uint64_t)>{});
  ComputePackets &step = startStep(false);
  step.timestamp(base + stamps);
  step.dispatch(kernel.getDispatch(launch, base + arguments));
  step.timestamp(base + stamps + sizeof(uint64_t));
  return stamps;
}

void Recording::copy(uint64_t to, uint64_t from, uint64_t size) {
  // Above this, the faster engine makes up for two more submissions.
  constexpr uint64_t longestOnComputeRing = 1 << 20;
  if (size > longestOnComputeRing || card.hasDies())
    transfer(to, from, size);
  else if (size)
    startStep(true).copy(to, from, size);
}

void Recording::transfer(uint64_t to, uint64_t from, uint64_t size) {
  constexpr uint64_t mostPerJob = 1 << 30;
  for (uint64_t done = 0; done < size; done += mostPerJob) {
    endJob();
    addJob(Ring::Copy,
           buildTransfer(to + done, from + done,
                         std::min(size - done, mostPerJob)),
           1);
  }
}

} // namespace coral::runtime::amdgpu
