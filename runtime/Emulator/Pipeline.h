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

  /// `path` is the lanes of the group, and `lanes` those whose guard holds.
  /// `serial` grows with every instruction that the warp issues on any path.
  std::optional<Hazard> issue(const Op &op, Mask path, Mask lanes,
                              uint64_t serial);

  /// Adds what is under way on another path that ends here.
  void merge(Mask path, const Pipeline &other, Mask otherPath);

private:
  struct Recent {
    const Op *op;
    uint64_t time;
    Mask lanes;
  };

  struct InFlight {
    const Op *op;
    uint64_t serial;
    Mask lanes;
    /// The lanes on whose path no wait has yet covered the sources, and the
    /// results. An instruction keeps its place in a queue whatever its guard.
    Mask reading;
    Mask writing;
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
  void advanceTime(const Op &op, Mask lanes);
  void addInFlight(InFlight entry);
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
