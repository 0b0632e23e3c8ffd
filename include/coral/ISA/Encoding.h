//===- Encoding.h - Instructions to bits and back -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_ENCODING_H
#define CORAL_ISA_ENCODING_H

#include "coral/ISA/Chip.h"
#include "coral/Support/Result.h"

#include <vector>

namespace coral::isa {

/// The 128 bits of an instruction, in the order of a little-endian file.
struct Word {
  uint64_t low = 0;
  uint64_t high = 0;

  /// The word at a byte offset, which must lie within the code.
  static Word load(std::span<const uint8_t> code, size_t offset);
  void appendTo(std::vector<uint8_t> &code) const;

  constexpr bool operator==(const Word &) const = default;
};

/// `address` is the instruction's byte offset in its kernel. The alignment of
/// tuples and the sense of the control fields are the emulator's to check.
Result<Word> encode(const Chip &chip, const Instruction &instruction,
                    uint32_t address);

/// Encodes a kernel, whose first instruction has address zero.
Result<std::vector<uint8_t>> encode(const Chip &chip,
                                    std::span<const Instruction> code);

/// Gives nothing unless the table explains every bit. Default modifiers are
/// left out of the result.
std::optional<Instruction> decode(const Chip &chip, Word word,
                                  uint32_t address);

} // namespace coral::isa

#endif // CORAL_ISA_ENCODING_H
