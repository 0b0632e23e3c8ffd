//===- Pipeline.h - Checks stall counts and scoreboards -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_EMULATOR_PIPELINE_H
#define CORAL_RUNTIME_EMULATOR_PIPELINE_H

#include "Program.h"

namespace coral::emu {

/// What is still under way along one path through the code.
///
/// Time is the sum of the stall counts: the hardware may take longer, but never
/// promises to. An instruction with a variable latency lasts until a wait
/// proves that it has ended. Lanes that diverge each take a copy, so that the
/// time and the waits of one path cannot cover for another's.
class Pipeline {
public:
  explicit Pipeline(const isa::Timing &timing) : timing(&timing) {}

  /// `lanes` are those whose guard holds.
  std::optional<Hazard> issue(const Op &op, Mask lanes);

  /// Adds what is under way on another path that ends here.
  void merge(const Pipeline &other);

private:
  struct Recent {
    const Op *op;
    uint64_t time;
    Mask lanes;
  };

  struct InFlight {
    const Op *op;
    Mask lanes;
    bool isReading;
    bool isWriting;

    bool operator==(const InFlight &) const = default;
  };

  struct CacheEntry {
    const Op *owner = nullptr;
    uint8_t number = 0;
    bool isStale = false;
  };

  std::optional<Hazard> wait(const Op &op);
  void retire(unsigned scoreboard, unsigned spared);
  std::optional<Hazard> checkStalls(const Op &op, Mask lanes) const;
  std::optional<Hazard> checkInFlight(const Op &op, Mask lanes) const;
  std::optional<Hazard> updateReuseCaches(const Op &op, Mask lanes);
  void record(const Op &op, Mask lanes);
  void summarize();

  const isa::Timing *timing;
  uint64_t now = 0;
  /// Both are oldest first.
  std::vector<Recent> recent;
  std::vector<InFlight> inFlight;
  /// The Uses summaries of `inFlight`.
  uint64_t pendingReads = 0;
  uint64_t pendingWrites = 0;
  /// By operand slot and register bank.
  std::array<std::array<CacheEntry, 2>, 3> caches{};
  bool isCaching = false;
};

} // namespace coral::emu

#endif // CORAL_RUNTIME_EMULATOR_PIPELINE_H
