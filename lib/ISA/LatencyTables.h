//===- LatencyTables.h - The data behind Timing ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_ISA_LATENCYTABLES_H
#define CORAL_LIB_ISA_LATENCYTABLES_H

#include "coral/ISA/Properties.h"

namespace coral::isa {

using PerPipe = std::array<uint8_t, numPipes>;

/// Cycles from an instruction of one pipe to a later one of each pipe.
struct LatencyRow {
  Pipe earlier;
  PerPipe later;
};

/// A pair of pipes without a row needs one cycle.
class LatencyMatrix {
public:
  constexpr LatencyMatrix(std::initializer_list<LatencyRow> rows) {
    for (PerPipe &row : cycles)
      row.fill(1);
    for (const LatencyRow &row : rows)
      set(row);
  }

  constexpr void set(const LatencyRow &row) {
    cycles[unsigned(row.earlier)] = row.later;
  }

  unsigned get(Pipe earlier, Pipe later) const {
    return cycles[unsigned(earlier)][unsigned(later)];
  }

private:
  std::array<PerPipe, numPipes> cycles{};
};

struct LatencyTables {
  /// Read after write. The writer's pipe tells the vector files from the
  /// uniform ones.
  LatencyMatrix value;
  PerPipe valueFromCS2R;
  PerPipe valueFromVote;
  LatencyMatrix predicate;
  /// For the writer's pipe: a predicate that is read at issue, as a guard is.
  PerPipe guard;
  uint8_t predicateFromR2P;
  /// IMAD.WIDE handles its low words this much earlier than its high words.
  uint8_t wideHalfGain;

  LatencyMatrix writeAfterWrite;
  LatencyMatrix writeAfterRead;
  /// Between two writes of a predicate, or a read and a write by VOTEU.
  uint8_t predicateOverwrite;

  PerPipe isVariable;
  PerPipe issueInterval;
  PerPipe typicalLatency;

  // The least stalls of BRA, of the rest of the branch pipe, of barriers and
  // fences, and of DEPBAR.
  uint8_t branchStall;
  uint8_t otherControlStall;
  uint8_t fenceStall;
  uint8_t scoreboardWaitStall;
};

} // namespace coral::isa

#endif // CORAL_LIB_ISA_LATENCYTABLES_H
