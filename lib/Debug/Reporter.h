//===- Reporter.h - Emits the events of a kernel --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_DEBUG_REPORTER_H
#define CORAL_LIB_DEBUG_REPORTER_H

#include "coral/Debug/Events.h"
#include "coral/Debug/Passes.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"

namespace coral::debug {

/// Numbers the places that events come from.
class SiteTable {
public:
  SiteTable(const SanitizeOptions &options, llvm::StringRef mainFile)
      : options(options), mainFile(mainFile) {}

  uint32_t get(const llvm::DebugLoc &place, llvm::StringRef text = "");
  /// The contents of `sitesVariable`.
  const std::string &getBytes() const { return bytes; }

private:
  const SanitizeOptions &options;
  llvm::StringRef mainFile;
  llvm::StringMap<uint32_t> numbers;
  std::string bytes;
};

class Reporter {
public:
  static constexpr unsigned originOperand = 7;

  /// Gathers the kernel's variables at its start, and leaves `b` after them,
  /// where the invocation has reported its start.
  Reporter(llvm::IRBuilderBase &b, llvm::Function &kernel,
           llvm::GlobalVariable &hook, SiteTable &sites);

  /// Reports an event at the builder's place. `operands` are integers or
  /// pointers. The origin is zero.
  llvm::CallInst *report(llvm::IRBuilderBase &b, Event event,
                         llvm::ArrayRef<llvm::Value *> operands = {},
                         llvm::StringRef text = "");

  /// Has `inst` run only if `condition` holds, and else give zero. Blocks are
  /// not split before finish().
  void runOnlyIf(llvm::Instruction &inst, llvm::Value *condition) {
    conditions.emplace_back(&inst, condition);
  }
  void finish();

  SiteTable &sites;

private:
  llvm::Value *function, *context, *invocation;
  llvm::SmallVector<std::pair<llvm::Instruction *, llvm::WeakTrackingVH>>
      conditions;
};

/// An access to memory, with the events that stand before it.
struct ReportedAccess {
  llvm::Instruction *inst;
  llvm::Value *pointer;
  /// What is written, if that is a value.
  llvm::Value *stored;
  llvm::CallInst *event;
  /// The origin of what is read; null if that is no value, or has none.
  llvm::Value *origin;
};

/// Follows values that come from unwritten memory, and reports their effects.
void trackOrigins(llvm::Function &kernel, Reporter &reporter,
                  llvm::ArrayRef<ReportedAccess> accesses);

} // namespace coral::debug

#endif // CORAL_LIB_DEBUG_REPORTER_H
