//===- Pipeline.cpp - The passes from selection to straight code ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Pipeline.h"
#include "IR/Text.h"
#include "Schedule/Schedule.h"
#include "Transforms/Passes.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

using namespace coral;
using namespace coral::sass;
using llvm::StringRef;

/// How many registers a function should use, and how many it can. The counts
/// leave out those that the hardware reserves.
class Pipeline::RegisterPlan {
public:
  RegisterPlan(const isa::Chip &chip, const Options &options,
               const binary::KernelInfo *kernel)
      : chip(chip), options(options), kernel(kernel) {
    most = (options.maxRegisters ? options.maxRegisters : chip.maxRegisters) -
           chip.reservedRegisters;
    // The whole workgroup has to fit on one multiprocessor.
    while (kernel && most > chip.registerGranule && getWarps(most) == 0)
      --most;
  }

  /// The most registers that leave as many warps resident as `needed` do.
  unsigned roundUp(unsigned needed) const {
    unsigned count = std::min(needed, most);
    while (kernel && count < most && getWarps(count + 1) == getWarps(count))
      ++count;
    return count;
  }

  /// Leaves some room above the least pressure, for loads to start early.
  unsigned chooseBudget(unsigned pressure) const {
    if (kernel && options.registerBudget)
      return std::min(options.registerBudget - chip.reservedRegisters, most);
    if (!kernel)
      return roundUp(pressure + 3);
    // With half the warps resident, more of them hide less than more room does.
    unsigned roomy = roundUp(pressure + std::max(8U, pressure / 4));
    if (2 * getWarps(roomy) >= chip.maxWarps)
      return roomy;
    // Among the last few warps, each one that is lost is a large part.
    unsigned snug = roundUp(pressure + std::max(2U, pressure / 8));
    return 4 * getWarps(snug) >= chip.maxWarps ? snug : roundUp(pressure + 2);
  }

  unsigned most;

private:
  unsigned getWarps(unsigned registers) const {
    constexpr unsigned usualThreads = 128;
    unsigned threads = kernel->workgroupSize[0] * kernel->workgroupSize[1] *
                       kernel->workgroupSize[2];
    return chip.getResidentWarps(registers + chip.reservedRegisters,
                                 threads ? threads : usualThreads,
                                 kernel->sharedBytes);
  }

  const isa::Chip &chip;
  const Options &options;
  const binary::KernelInfo *kernel;
};

Pressure Pipeline::getLimits(unsigned registers) const {
  return {{int(registers), int(chip.uniformRegisters), int(chip.predicates),
           int(chip.predicates)}};
}

uint32_t Pipeline::getBarrierRoutine() {
  if (barrierRoutine == noIndex) {
    Routine routine = *compile(createBarrierRoutine(), nullptr);
    barrierRoutine = subroutines.size();
    subroutines.push_back(std::move(routine));
  }
  return barrierRoutine;
}

Status Pipeline::runPass(StringRef name, Function &function) {
  unsigned registers = RegisterPlan(chip, options, nullptr).most;
  function.chip = &chip;
  if (name == "substitute") {
    substitute(function);
  } else if (name == "load-constants") {
    loadConstants(function);
  } else if (name == "simplify") {
    simplify(function);
  } else if (name == "combine") {
    combineLogic(function);
    combineArithmetic(function);
    guardUpdates(function);
  } else if (name == "predicate") {
    predicate(function);
  } else if (name == "reconverge") {
    reconverge(function, [&] { return getBarrierRoutine(); });
  } else if (name == "uniform") {
    useUniformDatapath(function);
  } else if (name == "legalize") {
    return legalize(function, data);
  } else if (name == "balance") {
    balancePipes(function);
  } else if (name == "order") {
    orderForPressure(function, chip.timing);
  } else if (name == "spill") {
    spill(function, RegClass::Pred, chip.predicates);
    spill(function, RegClass::Reg, registers);
  } else if (name == "hoist") {
    hoistConstants(function, registers);
  } else if (name == "schedule") {
    scheduleForLatency(function, chip.timing, getLimits(registers));
  } else {
    return usageFailure("unknown pass '" + name.str() + "'");
  }
  return {};
}

Status Pipeline::finishPass(StringRef name, const Function &function,
                            bool legal) const {
  if (options.printAfter.contains(name) || options.printAfter.contains("all"))
    print(llvm::errs() << "// after " << name << '\n', function);
  return options.verifyEach ? verify(function, legal) : Status();
}

Status Pipeline::run(ArrayRef<StringRef> passes, Function &function) {
  for (StringRef name : passes)
    if (options.runs(name)) {
      CORAL_TRY(runPass(name, function));
      CORAL_TRY(finishPass(name, function, /*legal=*/name == "legalize" ||
                                               name == "balance" ||
                                               name == "order"));
    }
  return {};
}

/// Allocation can need more registers than are live at once, as tuples leave
/// gaps. Each attempt that fails gives the next one less pressure, or if that
/// cannot be had cheaply, more registers.
Result<Pipeline::Allocated>
Pipeline::allocate(Function function, const binary::KernelInfo *kernel) {
  constexpr int leastPressure = 6;
  RegisterPlan plan(chip, options, kernel);
  int most = plan.most, predicates = chip.predicates, margin = 0;
  spill(function, RegClass::Pred, predicates);
  int pressure = getMaxPressure(function)[RegClass::Reg],
      reserved = function.needsStackPointer() ? 2 : 0;
  int budget = plan.chooseBudget(pressure + reserved);

  while (most - margin >= leastPressure && predicates > 1) {
    Function attempt = function;
    int target = budget - reserved - margin;
    if (budget == most && pressure > target) {
      target = budget - 2 - margin;
      spill(attempt, RegClass::Reg, target);
      CORAL_TRY(finishPass("spill", attempt, true));
    }
    if (options.runs("hoist"))
      hoistConstants(attempt, std::max(target - 2, 0));
    if (options.runs("constants"))
      holdConstantsInUniforms(attempt, chip.uniformRegisters * 3 / 4);
    loadConstants(attempt);
    Pressure limits = getLimits(target);
    limits[RegClass::Pred] = predicates;
    if (options.runs("schedule"))
      scheduleForLatency(attempt, chip.timing, limits);
    CORAL_TRY(finishPass("schedule", attempt, true));

    Allocation allocation = allocateRegisters(attempt, budget);
    int excess = allocation.counts[RegClass::Reg] - budget;
    if (allocation.counts[RegClass::Pred] > int(chip.predicates)) {
      spill(function, RegClass::Pred, --predicates);
      pressure = getMaxPressure(function)[RegClass::Reg];
    } else if (excess <= 0) {
      return Allocated{std::move(attempt), std::move(allocation),
                       unsigned(budget)};
    } else if (budget == most || target > pressure) {
      margin += std::clamp(excess, 1, std::max(2, budget / 16)) + margin / 2;
      // The tightest schedule has its turn before anything spills.
      if (budget == most && target > pressure)
        margin = std::min(margin, budget - reserved - pressure);
    } else {
      budget = plan.roundUp(budget + excess);
      margin = 0;
    }
  }
  return inputFailure(
      llvm::formatv("'{0}' cannot be compiled with {1} registers; allow more, "
                    "or use a smaller workgroup",
                    function.name, most + chip.reservedRegisters));
}

Result<Routine> Pipeline::compile(Function function,
                                  const binary::KernelInfo *kernel) {
  CORAL_TRY(finishPass("select", function, false));
  CORAL_TRY(run({"substitute", "simplify", "predicate", "simplify", "combine",
                 "reconverge"},
                function));

  // Uniform registers are never spilled: if they run out, none is used.
  for (bool useUniform : {true, false}) {
    Function lowered = function;
    if (useUniform)
      CORAL_TRY(run({"uniform"}, lowered));
    CORAL_TRY(run({"legalize", "balance", "order"}, lowered));
    Result<Allocated> result = allocate(std::move(lowered), kernel);
    CORAL_TRY(result);
    auto &[allocated, allocation, budget] = *result;
    if (allocation.counts[RegClass::UReg] > int(chip.uniformRegisters) ||
        allocation.counts[RegClass::UPred] > int(chip.predicates))
      continue;
    CORAL_TRY(finishPass("allocate", allocated, true));
    CORAL_TRY(checkAllocation(allocated, allocation));
    return emitRoutine(allocated, allocation, subroutines, chip,
                       kernel ? budget : 0);
  }
  return inputFailure("'" + function.name +
                      "' needs too many uniform registers");
}
