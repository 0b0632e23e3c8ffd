//===- Listing.h - The compiled code of a kernel, on any target -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_EXPLAIN_LISTING_H
#define CORAL_LIB_EXPLAIN_LISTING_H

#include "Analyses.h"
#include "coral/Binary/ELF.h"
#include "coral/Explain/Explain.h"
#include "coral/Explain/Occupancy.h"

#include "llvm/ADT/SmallVector.h"

namespace coral::explain {

struct Register {
  static constexpr unsigned mostClasses = 4, perClass = 256;

  /// An index into Listing::classes.
  uint8_t regClass;
  uint8_t number;

  unsigned index() const { return regClass * perClass + number; }
};

/// An instruction, with what the analyses need to know of it.
struct Operation : ListedInstruction {
  /// The index of the instruction to which it may branch.
  std::optional<size_t> target;
  bool fallsThrough = true;
  /// Only some lanes may take its results.
  bool isGuarded = false;
  bool isCall = false, isInSubroutine = false;
  llvm::SmallVector<Register, 4> reads, writes;
  /// How long it keeps its unit from other warps.
  double interval = 1;
  std::optional<AccessKind> access;
  /// In SASS.
  std::optional<isa::Opcode> opcode;
};

struct Listing {
  binary::KernelInfo info;
  std::vector<std::string> classes;
  std::vector<Operation> code;
  /// All but the number of invocations.
  Demand demand;
  std::optional<Vectorisation> vectorisation;
};

/// The source position of the code from each address up to the next.
using LineMap = std::map<uint64_t, Place>;

/// The sequences of .debug_line in their order; none if it is absent or bad.
std::vector<LineMap> readLineTable(const binary::ElfFile &file,
                                   Sources &sources);
Place findPlace(const LineMap &lines, uint64_t address);

Result<std::vector<Listing>> listCubin(binary::Bytes bytes, Sources &sources);
/// An AMD code object, or a shared object for the host.
Result<std::vector<Listing>> listNative(binary::Bytes bytes, Sources &sources,
                                        double f64Interval);

/// Sets each operation's `live`.
std::vector<RegisterClass> measurePressure(Listing &listing);

/// Sets each operation's `executions` from an estimate for its source line.
void spreadFrequencies(Listing &listing, const Behaviour &behaviour);

/// Sets each operation's `executions` to what the emulator counted.
Behaviour applyMeasurement(Listing &listing, const Measurement &measurement,
                           unsigned invocations);

/// Sets each operation's `cycles`.
void assignCycles(Listing &listing, llvm::ArrayRef<Access> accesses);

} // namespace coral::explain

#endif // CORAL_LIB_EXPLAIN_LISTING_H
