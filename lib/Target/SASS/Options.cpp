//===- Options.cpp - The back end's switches ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Options.h"
#include "coral/Optimizer/Optimizer.h"

#include "llvm/ADT/StringExtras.h"

using namespace coral;
using namespace coral::sass;
using llvm::StringRef;

/// Fewer would not hold the operands of one instruction, or a subroutine.
constexpr unsigned leastRegisters = 16;

constexpr StringRef optionalPasses[] = {
    "addresses", "prefetch", "skew",  "constants", "combine",  "predicate",
    "uniform",   "balance",  "order", "hoist",     "schedule", "version"};

Result<Options> Options::parse(const TargetOptions &target) {
  Options options;
  if (target.optLevel == 0)
    options.disabled.insert_range(optionalPasses);
  for (StringRef text : target.switches) {
    auto [name, value] = text.split('=');
    if (name == "max-registers" || name == "register-budget") {
      unsigned &count = name == "max-registers" ? options.maxRegisters
                                                : options.registerBudget;
      if (value.getAsInteger(10, count) || count < leastRegisters ||
          count > 255)
        return usageFailure("switch '" + name.str() +
                            "' needs a number from 16 to 255");
    } else if (name == "disable") {
      if (!llvm::is_contained(optionalPasses, value))
        return usageFailure("switch 'disable' needs one of: " +
                            llvm::join(llvm::ArrayRef(optionalPasses), ", "));
      options.disabled.insert(value);
    } else if (name == "unroll" && !getUnrollFactor(target)) {
      return usageFailure("switch 'unroll' needs 1, 2, 4, 8 or 16");
    } else if (name == "print-after") {
      options.printAfter.insert(value);
    } else if (text == "full-waits") {
      options.fullWaits = true;
    } else if (text == "no-line-table") {
      options.lineTable = false;
    } else if (text == "verify-each") {
      options.verifyEach = true;
    } else if (name != "unroll") {
      return usageFailure("unknown switch '" + text.str() +
                          "'; the SASS back end has disable, full-waits, "
                          "max-registers, no-line-table, print-after, "
                          "register-budget, unroll "
                          "and verify-each");
    }
  }
  return options;
}
