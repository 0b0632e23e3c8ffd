//===- Syntax.h - Instructions to text and back ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_SYNTAX_H
#define CORAL_ISA_SYNTAX_H

#include "coral/ISA/Chip.h"
#include "coral/Support/Result.h"

#include <functional>
#include <string>

namespace coral::isa {

/// Gives the label at an address, or an empty string if there is none.
using LabelNamer = std::function<std::string(uint32_t address)>;
using LabelResolver =
    std::function<std::optional<uint32_t>(std::string_view label)>;

/// The text that nvdisasm prints, without the final semicolon. An instruction
/// that cannot be encoded prints as a plain list of its parts.
std::string print(const Chip &chip, const Instruction &instruction,
                  const LabelNamer &labels = {});

/// What nvdisasm leaves out: the control fields, and before them the memory
/// descriptor on sm_80 to sm_89, as in "desc[UR4] {stall=1}".
std::string printHidden(const Chip &chip, const Instruction &instruction);

/// One operand without a context, such as "-|R2|" or "c[0x0][0x210]".
std::string print(const Operand &operand);

/// Such as "{stall=2 yield write=0 read=1 wait=2,3}".
std::string print(const Control &control);

/// Reads what `print` writes: an instruction, an optional semicolon and
/// optionally what `printHidden` writes.
Result<Instruction> parseInstruction(const Chip &chip, std::string_view text,
                                     const LabelResolver &labels = {});

/// Such as "SR_TID.X"; empty if it has no name.
std::string_view getName(SpecialReg reg);
std::optional<SpecialReg> findSpecialReg(std::string_view name);

} // namespace coral::isa

#endif // CORAL_ISA_SYNTAX_H
