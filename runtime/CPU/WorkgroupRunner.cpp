//===- WorkgroupRunner.cpp - One workgroup on one thread ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Subgroups meet only at barriers, so each runs alone up to the next one. In a
// subgroup, the lanes that are ready at the same region run in one call. A lane
// that has exited counts as arrived, wherever others wait.

#include "WorkgroupRunner.h"

namespace coral::runtime::cpu {
namespace {

using host::Subgroup;
using host::Wait;

/// Calls `action` with the number of each set bit.
void forEachLane(uint32_t lanes, auto action) {
  for (; lanes; lanes &= lanes - 1)
    action(std::countr_zero(lanes));
}

uint32_t lanesWhere(auto predicate) {
  uint32_t lanes = 0;
#pragma clang loop unroll(full)
  for (unsigned lane = 0; lane < host::subgroupSize; ++lane)
    lanes |= uint32_t(predicate(lane)) << lane;
  return lanes;
}

uint32_t lanesWaitingFor(const Subgroup &subgroup, Wait wait) {
  return lanesWhere([&](unsigned lane) {
    return host::waitOf(subgroup.state[lane]) == wait;
  });
}

uint32_t combine(Wait operation, uint32_t a, uint32_t b) {
  switch (operation) {
  case Wait::Add:
    return a + b;
  case Wait::SMin:
    return std::min<int32_t>(a, b);
  case Wait::SMax:
    return std::max<int32_t>(a, b);
  case Wait::UMin:
    return std::min(a, b);
  case Wait::UMax:
    return std::max(a, b);
  case Wait::And:
    return a & b;
  case Wait::Or:
  case Wait::Active:
    return a | b;
  default:
    return a ^ b;
  }
}

void exchange(Subgroup &subgroup, Wait operation, uint32_t lanes) {
  Subgroup::PerLane given = subgroup.value;
  if (operation == Wait::Shuffle) {
    // What an absent lane gives is undefined. Zero is at least repeatable.
    forEachLane(lanes, [&](unsigned lane) {
      uint32_t source = subgroup.source[lane] % host::subgroupSize;
      subgroup.value[lane] = lanes >> source & 1 ? given[source] : 0;
    });
    return;
  }
  uint32_t total = given[std::countr_zero(lanes)];
  forEachLane(lanes & (lanes - 1), [&](unsigned lane) {
    total = combine(operation, total, given[lane]);
  });
  forEachLane(lanes, [&](unsigned lane) { subgroup.value[lane] = total; });
}

/// Performs each operation at which all of its live lanes have arrived, and
/// gives the lanes that this releases.
uint32_t completeOperations(Subgroup &subgroup, uint32_t waiting,
                            uint32_t live) {
  uint32_t released = 0;
  while (waiting) {
    unsigned first = std::countr_zero(waiting);
    Wait operation = host::waitOf(subgroup.state[first]);
    uint32_t mask = subgroup.mask[first];
    uint32_t arrived =
        waiting & lanesWaitingFor(subgroup, operation) &
        lanesWhere([&](unsigned lane) { return subgroup.mask[lane] == mask; });
    waiting &= ~arrived;
    if (uint32_t lanes = mask & live; lanes && (lanes & ~arrived) == 0) {
      exchange(subgroup, operation, lanes);
      released |= lanes;
    }
  }
  return released;
}

/// Of the lanes that ask who is active, releases those that are furthest
/// behind. They may then catch up with the others.
uint32_t completeActiveQuery(Subgroup &subgroup) {
  uint32_t earliest = UINT32_MAX;
  forEachLane(lanesWaitingFor(subgroup, Wait::Active), [&](unsigned lane) {
    earliest = std::min(earliest, subgroup.state[lane]);
  });
  uint32_t lanes = lanesWhere(
      [&](unsigned lane) { return subgroup.state[lane] == earliest; });
  if (lanes)
    exchange(subgroup, Wait::Active, lanes);
  return lanes;
}

std::string hex(uint32_t lanes) {
  std::array<char, 11> text;
  std::snprintf(text.data(), text.size(), "0x%08x", lanes);
  return text.data();
}

} // namespace

Result<WorkgroupRunner> WorkgroupRunner::create(const Launch &launch,
                                                const uint8_t *params) {
  WorkgroupRunner runner;
  runner.kernel = static_cast<const HostKernel *>(launch.kernel);
  const binary::KernelInfo &info = runner.kernel->info();
  runner.invocations = launch.block[0] * launch.block[1] * launch.block[2];
  uint64_t privateBytes = info.stackBytes;
  if (runner.kernel->resume) {
    size_t count = (runner.invocations - 1) / host::subgroupSize + 1;
    runner.subgroups.resize(count);
    runner.liveLanes.resize(count);
    runner.frameBytes = privateBytes * host::subgroupSize;
    privateBytes = runner.frameBytes * count;
  } else if (runner.kernel->hasPhases) {
    uint64_t rows = runner.invocations / launch.block[0];
    uint64_t count = rows * ((launch.block[0] - 1) / host::subgroupSize + 1);
    if (__builtin_mul_overflow(privateBytes, count * host::subgroupSize,
                               &privateBytes))
      return usageFailure("the workgroup is too large");
  }

  auto memory =
      allocateMemory(uint64_t(info.sharedBytes) + launch.dynamicSharedBytes,
                     "the workgroup memory of '" + info.name + "'");
  CORAL_TRY(memory);
  auto frames = allocateMemory(privateBytes,
                               "the private variables of '" + info.name + "'");
  CORAL_TRY(frames);
  runner.memory = std::move(*memory);
  runner.frames = std::move(*frames);
  runner.workgroup = {{},           launch.groups,
                      launch.block, launch.dynamicSharedBytes,
                      params,       runner.memory.get()};
  return runner;
}

Status WorkgroupRunner::run(Dim3 id) {
  workgroup.id = id;
  if (kernel->resume)
    return runResumable();
  kernel->run(&workgroup, frames.get());
  return {};
}

Status WorkgroupRunner::runResumable() {
  for (size_t i = 0; i < subgroups.size(); ++i) {
    subgroups[i].firstInvocation = i * host::subgroupSize;
    subgroups[i].state.fill(host::makeState(0, Wait::Forever));
    uint32_t lanes = std::min(invocations - subgroups[i].firstInvocation,
                              host::subgroupSize);
    liveLanes[i] = ~0U >> (host::subgroupSize - lanes);
  }
  // Each round passes one barrier.
  for (bool anyLive = true; anyLive;) {
    anyLive = false;
    for (size_t i = 0; i < subgroups.size(); ++i) {
      Result<uint32_t> atBarrier = runToBarrier(i, liveLanes[i]);
      CORAL_TRY(atBarrier);
      liveLanes[i] = *atBarrier;
      anyLive |= liveLanes[i] != 0;
    }
  }
  return {};
}

Result<uint32_t> WorkgroupRunner::runToBarrier(size_t index, uint32_t ready) {
  Subgroup &subgroup = subgroups[index];
  while (true) {
    while (ready) {
      uint32_t state = subgroup.state[std::countr_zero(ready)];
      uint32_t lanes = ready & lanesWhere([&](unsigned lane) {
                         return subgroup.state[lane] == state;
                       });
      kernel->resume(&workgroup, frames.get() + index * frameBytes, &subgroup,
                     host::regionOf(state), lanes);
      ready &= ~lanes;
    }
    // Lanes that were stopped have left others waiting for nothing.
    if (kernel->stop->load(std::memory_order_relaxed) != host::Stop::No)
      return 0U;
    uint32_t live = ~lanesWaitingFor(subgroup, Wait::Forever);
    uint32_t waiting = live & ~lanesWaitingFor(subgroup, Wait::Barrier);
    if (!waiting)
      return live;
    ready = completeOperations(
        subgroup, waiting & ~lanesWaitingFor(subgroup, Wait::Active), live);
    if (!ready)
      ready = completeActiveQuery(subgroup);
    if (!ready)
      return describeDeadlock(index, waiting);
  }
}

Failure WorkgroupRunner::describeDeadlock(size_t index,
                                          uint32_t waiting) const {
  const Subgroup &subgroup = subgroups[index];
  unsigned lane = std::countr_zero(waiting);
  auto [x, y, z] = workgroup.id;
  return deviceFailure(
      "kernel '" + kernel->info().name + "' deadlocked in workgroup (" +
      std::to_string(x) + ", " + std::to_string(y) + ", " + std::to_string(z) +
      "): invocation " + std::to_string(subgroup.firstInvocation + lane) +
      " waits at a subgroup operation for lanes " + hex(subgroup.mask[lane]) +
      ", but " +
      (subgroup.mask[lane] >> lane & 1 ? "some of them wait elsewhere"
                                       : "is not one of them"));
}

} // namespace coral::runtime::cpu
