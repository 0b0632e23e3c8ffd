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
    queue.addBarrier(submissions.back());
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
  isChainOpen = next == Next::Launch && engine.generation.chainsLaunches();
  if (isChainOpen)
    placement.successor = memory.address + offset;
  std::ranges::copy(describeLaunch(engine, launch, placement), descriptor);
  ++steps;
  return descriptor + paramsOffset(engine.chip);
}

void Recording::add(const Copy &copy) {
  continueCommands().copy(copy.to->address() + copy.toOffset,
                          copy.from->address() + copy.fromOffset, copy.bytes);
  ++steps;
}

Status Recording::replay() const {
  for (const Commands &commands : submissions)
    CORAL_TRY(queue.submitAndWait(commands, steps));
  return {};
}

} // namespace coral::runtime::nvidia
