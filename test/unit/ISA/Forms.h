//===- Forms.h - Samples of every row of the table ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_UNIT_ISA_FORMS_H
#define CORAL_TEST_UNIT_ISA_FORMS_H

#include "coral/ISA/Chip.h"

#include <vector>

namespace coral::isa {

/// Random encodable instructions, about `perRow` for each row in each of its
/// forms, and at least one with each modifier. Every target is address zero.
std::vector<Instruction> sampleForms(const Chip &chip, unsigned perRow);

} // namespace coral::isa

#endif // CORAL_TEST_UNIT_ISA_FORMS_H
