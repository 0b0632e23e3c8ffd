//===- Trials.h - What the benchmark measures and checks ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BENCH_RUNTIME_TRIALS_H
#define CORAL_BENCH_RUNTIME_TRIALS_H

#include "Contender.h"

namespace coral::bench {

struct Sizes {
  double warmUpSeconds;
  uint32_t launches, replays, wideElements, manyLaunches, rounds, mostGroups;
  uint64_t copyBytes, roundBytes, bindingBytes;
};

struct Figure {
  std::string label;
  double value;
};
using Figures = std::vector<Figure>;

/// Of a monotonic clock.
double seconds();
double median(std::vector<double> values);

/// An idle card takes about a second of load to reach its working clock.
void warmUp(Contender &runtime, const Sizes &sizes);

// Each of these checks every result, and ends the process at a wrong one.

/// One launch, from its input to its output.
void getFirstResult(Contender &runtime);
Figures timeLaunches(Contender &runtime, const Sizes &sizes);
Figures timeBatches(Contender &runtime, const Sizes &sizes);
/// Batches that are made to show a launch that misses an earlier one's write.
Figures checkOrder(Contender &runtime, const Sizes &sizes);
Figures timeCopies(Contender &runtime, const Sizes &sizes);
/// The largest binding and the largest grid.
Figures reachLimits(Contender &runtime, const Sizes &sizes);
/// Many launches and allocations, after which the process has not grown.
Figures endure(Contender &runtime, const Sizes &sizes);

} // namespace coral::bench

#endif // CORAL_BENCH_RUNTIME_TRIALS_H
