//===- LatencyTables.h - The data behind Timing ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_ISA_LATENCYTABLES_H
#define CORAL_LIB_ISA_LATENCYTABLES_H

#include "coral/ISA/Chip.h"

namespace coral::isa {

using PerPipe = std::array<uint8_t, numPipes>;

/// Cycles from an instruction of one pipe to a later one of each pipe.
struct LatencyRow {
  Pipe earlier;
  PerPipe later;
};

/// A pair of pipes without a row needs `usual` cycles.
class LatencyMatrix {
public:
  constexpr LatencyMatrix(std::initializer_list<LatencyRow> rows = {},
                          uint8_t usual = 1) {
    for (PerPipe &row : cycles)
      row.fill(usual);
    for (const LatencyRow &row : rows)
      set(row);
  }

  constexpr void set(const LatencyRow &row) {
    cycles[unsigned(row.earlier)] = row.later;
  }

  constexpr PerPipe &operator[](Pipe earlier) {
    return cycles[unsigned(earlier)];
  }
  constexpr const PerPipe &operator[](Pipe earlier) const {
    return cycles[unsigned(earlier)];
  }

private:
  std::array<PerPipe, numPipes> cycles{};
};

/// The tables of distances, named as the members of LatencyTables.
enum class Distance : uint8_t {
  Value,
  ValueFromCS2R,
  ValueFromVote,
  Predicate,
  PredicateFromR2P,
  Guard,
  WriteAfterWrite,
  WriteAfterRead,
  PredicateAfterWrite,
  PredicateAfterRead,
};

/// Where the distance between two accesses stands. A table of one row has the
/// row Pipe::None.
struct Cell {
  Distance table;
  Pipe row;
  Pipe column;
  /// The distance is this much less than the cell's.
  unsigned gain = 0;
};

enum Latency : uint8_t { Fixed, Variable, Either };

struct LatencyTables {
  Pipe getPipe(Opcode opcode) const {
    return movedTo[unsigned(opcode)].value_or(getProperties(opcode).pipe);
  }

  Cell findReadAfterWrite(Access write, Access read) const;
  Cell findWriteAfterWrite(Access first, Access second) const;
  Cell findWriteAfterRead(Access read, Access write) const;

  /// For tables that are constant or not.
  static constexpr auto &getRow(auto &tables, Distance table, Pipe row) {
    switch (table) {
    case Distance::Value:
      return tables.value[row];
    case Distance::ValueFromCS2R:
      return tables.valueFromCS2R;
    case Distance::ValueFromVote:
      return tables.valueFromVote;
    case Distance::Predicate:
      return tables.predicate[row];
    case Distance::PredicateFromR2P:
      return tables.predicateFromR2P;
    case Distance::Guard:
      return tables.guard;
    case Distance::WriteAfterWrite:
      return tables.writeAfterWrite[row];
    case Distance::WriteAfterRead:
      return tables.writeAfterRead[row];
    case Distance::PredicateAfterWrite:
      return tables.predicateAfterWrite[row];
    case Distance::PredicateAfterRead:
      break;
    }
    return tables.predicateAfterRead;
  }
  unsigned get(Cell cell) const {
    return getRow(*this, cell.table, cell.row)[unsigned(cell.column)] -
           cell.gain;
  }

  /// Read after write. The writer's pipe tells the vector files from the
  /// uniform ones.
  LatencyMatrix value;
  PerPipe valueFromCS2R;
  PerPipe valueFromVote;
  LatencyMatrix predicate;
  /// For the writer's pipe: a predicate that is read at issue, as a guard is.
  PerPipe guard;
  PerPipe predicateFromR2P;
  /// IMAD.WIDE handles its low words this much earlier than its high words.
  uint8_t wideHalfGain;
  /// The F16 pipe is three units, and a result is early only within its own.
  bool hasSplitF16;

  LatencyMatrix writeAfterWrite;
  LatencyMatrix writeAfterRead;
  LatencyMatrix predicateAfterWrite;
  /// For the writer's pipe.
  PerPipe predicateAfterRead;

  /// A Latency for each pipe.
  PerPipe kinds;
  PerPipe issueInterval;
  PerPipe typicalLatency;

  // The least stalls of BRA, of the rest of the branch pipe, of barriers and
  // fences, of DEPBAR, and of ERRBAR and CCTL.
  uint8_t branchStall;
  uint8_t otherControlStall;
  uint8_t fenceStall;
  uint8_t scoreboardWaitStall;
  uint8_t cacheStall;

  /// The opcodes whose pipe on this chip is not that of their Properties.
  std::array<std::optional<Pipe>, numOpcodes> movedTo;
};

/// What a compiler must leave, and the least that ptxas leaves.
struct ChipLatencies {
  LatencyTables safe;
  LatencyTables least;
};

extern const ChipLatencies sm70Latencies, sm75Latencies, sm80Latencies,
    sm86Latencies, sm89Latencies, sm90Latencies, sm100Latencies, sm120Latencies;

} // namespace coral::isa

#endif // CORAL_LIB_ISA_LATENCYTABLES_H
