//===- Recording.cpp - Launches and copies, ready to submit ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/Recording.h"

#include <algorithm>

namespace coral::runtime::nvidia {

Commands &Recording::continueCommands() {
  if (submissions.empty() ||
      submissions.back().words().size_bytes() > Queue::pushbufferBytes / 4)
    submissions.emplace_back().invalidateConstants();
  else
    submissions.back().signal(queue.progress(steps));
  return submissions.back();
}

uint8_t *Recording::add(const Launch &launch, Next next) {
  uint8_t *descriptor = memory.host + offset;
  Placement placement{.address = memory.address + offset,
                      .localBytesPerThread = localBytesPerThread};
  offset += descriptorBytes(engine.chip, launch);
  if (!isChainOpen)
    continueCommands().launch(engine.generation.computeClass,
                              placement.address);
  ++steps;
  bool chains = engine.generation.chainsLaunches();
  isChainOpen = chains && next == Next::Launch;
  isFenced = chains && next == Next::OneReplay;
  if (isChainOpen) {
    placement.successor = memory.address + offset;
    placement.signal = queue.progress(steps);
  } else if (isFenced) {
    placement.signal = queue.nextFence();
  }
  std::ranges::copy(describeLaunch(engine, launch, placement), descriptor);
  return descriptor + paramsOffset(engine.chip);
}

void Recording::add(const Copy &copy) {
  continueCommands().copy(copy.to->address() + copy.toOffset,
                          copy.from->address() + copy.fromOffset, copy.bytes);
  ++steps;
}

Status Recording::replay() const {
  if (isFenced)
    return queue.submitFencedAndWait(submissions.front());
  for (const Commands &commands : submissions)
    CORAL_TRY(queue.submitAndWait(commands));
  return {};
}

} // namespace coral::runtime::nvidia
