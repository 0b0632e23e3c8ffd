//===- Text.h - The machine IR as text, and its verifier ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_IR_TEXT_H
#define CORAL_LIB_TARGET_SASS_IR_TEXT_H

#include "IR/MachineIR.h"
#include "coral/Support/Result.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace coral::sass {

/// docs/sass-back-end.md gives the syntax.
void print(llvm::raw_ostream &os, const Function &function);
std::string toString(const Function &function, const Inst &inst);
Result<std::vector<Function>> parseFunctions(llvm::StringRef text,
                                             llvm::StringRef fileName);

/// Checks the graph, the SSA form and each instruction's shape. With `legal`,
/// every instruction must also be encodable.
Status verify(const Function &function, bool legal);

constexpr std::array<llvm::StringLiteral, numRegClasses> classPrefixes = {
    "r", "ur", "p", "up"};
/// By Pseudo, and by Swizzle.
constexpr std::array<llvm::StringLiteral, 10> pseudoNames = {
    "",      "phi",  "copy",   "arguments", "call",
    "fence", "jump", "branch", "return",    "exit"};
constexpr std::array<llvm::StringLiteral, 11> swizzleNames = {
    "", "H0_H0", "H1_H1", "H1", "B1", "B2", "B3", "F32", "X4", "X8", "X16"};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_IR_TEXT_H
