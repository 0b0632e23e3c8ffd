//===- Listing.h - Linked code, ready for its control fields --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_CONTROL_LISTING_H
#define CORAL_LIB_TARGET_SASS_CONTROL_LISTING_H

#include "coral/ISA/Chip.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace coral::sass {

/// Fills in the stall counts, scoreboards and reuse flags of a whole kernel.
/// With `fullWaits`, each instruction finishes before the next one starts.
void setControlCodes(llvm::MutableArrayRef<isa::Instruction> code,
                     const isa::Timing &timing, bool fullWaits);

/// The registers that each instruction touches, and the ways between them.
struct Listing {
  /// One register of any class.
  struct Touch {
    uint16_t location;
    bool writes;
    isa::Access access;

    /// Whether an instruction of variable latency reads it after it has issued.
    bool isLateRead() const {
      return !writes && access.kind == isa::OperandKind::Reg;
    }
  };
  struct Entry {
    llvm::SmallVector<Touch, 8> touches;
    /// The branches that lead here.
    llvm::SmallVector<uint32_t, 0> branchesHere;
  };
  static constexpr unsigned numLocations = 256 + 128 + 8 + 8;

  Listing(llvm::MutableArrayRef<isa::Instruction> code,
          const isa::Timing &timing);

  /// Whether the next instruction can run straight after this one.
  bool fallsThrough(uint32_t index) const;
  std::optional<uint32_t> getBranchTarget(uint32_t index) const;
  /// Nothing is in flight when control passes to or from a subroutine.
  bool drains(uint32_t index) const {
    return code[index].opcode == isa::Opcode::CALL ||
           code[index].opcode == isa::Opcode::RET;
  }

  llvm::MutableArrayRef<isa::Instruction> code;
  const isa::Timing &timing;
  std::vector<Entry> entries;
};

/// Gives instructions of variable latency their scoreboards, and their
/// dependents the waits.
void setScoreboards(Listing &listing);

/// Sets the least stall counts that cover every fixed latency on every path.
void setStalls(Listing &listing);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_CONTROL_LISTING_H
