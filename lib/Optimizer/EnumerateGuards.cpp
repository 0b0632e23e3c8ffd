//===- EnumerateGuards.cpp - Proves bounds checks by trying every case ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Indices into workgroup memory mix a local id with parts of itself, as in
// `2 * t - (t & 7)`, and ranges lose that relation. But such an index depends
// on a few small numbers only, so its check can be evaluated for all of them.
// The numbers are taken to be independent, which can only add cases.

#include "Passes.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace coral;

namespace {

/// A formula of 32-bit arithmetic over unknowns with small ranges.
class Formula {
public:
  explicit Formula(ScalarEvolution &evolution) : evolution(evolution) {}

  /// Whether `value` is below `bound` in every case.
  bool isBelow(Value *value, uint64_t bound);

private:
  static constexpr uint32_t mostCases = 1 << 14;
  static constexpr unsigned deepest = 12;
  static constexpr size_t mostTerms = 40;

  /// Case `c` gives an unknown the value `first + c / period % count`.
  struct Term {
    uint32_t first = 0, period = 1, count = 0;
    /// One for each case.
    std::vector<uint32_t> values;

    bool isOperation() const { return count == 0; }
  };

  bool add(Value *value, unsigned depth);
  void evaluate(Value *value, Term &term);

  ScalarEvolution &evolution;
  /// Operands come before their users.
  MapVector<Value *, Term> terms;
  uint32_t cases = 1;
};

} // namespace

/// Whether it has a defined result for all its operands, overflow flags aside.
static bool isTotal(const BinaryOperator &operation) {
  auto *right = dyn_cast<ConstantInt>(operation.getOperand(1));
  switch (operation.getOpcode()) {
  case Instruction::UDiv:
  case Instruction::URem:
    return right && !right->isZero();
  case Instruction::SDiv:
  case Instruction::SRem:
    return false;
  default:
    return !operation.isShift() || (right && right->getZExtValue() < 32);
  }
}

static uint32_t apply(unsigned opcode, uint32_t a, uint32_t b) {
  switch (opcode) {
  case Instruction::Add:
    return a + b;
  case Instruction::Sub:
    return a - b;
  case Instruction::Mul:
    return a * b;
  case Instruction::UDiv:
    return a / b;
  case Instruction::URem:
    return a % b;
  case Instruction::Shl:
    return a << b;
  case Instruction::LShr:
    return a >> b;
  case Instruction::AShr:
    return int32_t(a) >> b;
  case Instruction::And:
    return a & b;
  case Instruction::Or:
    return a | b;
  case Instruction::Xor:
    return a ^ b;
  default:
    llvm_unreachable("not a total operation on integers");
  }
}

bool Formula::add(Value *value, unsigned depth) {
  if (terms.contains(value))
    return true;
  if (terms.size() > mostTerms)
    return false;
  if (auto *operation = dyn_cast<BinaryOperator>(value);
      operation && depth < deepest && isTotal(*operation)) {
    size_t termsBefore = terms.size();
    uint32_t casesBefore = cases;
    if (add(operation->getOperand(0), depth + 1) &&
        add(operation->getOperand(1), depth + 1))
      return terms.try_emplace(value).second;
    // It may still be small itself, as `x & 15` is.
    while (terms.size() > termsBefore)
      terms.pop_back();
    cases = casesBefore;
  }
  ConstantRange range = evolution.getUnsignedRange(evolution.getSCEV(value));
  if (range.isEmptySet() || range.isSizeLargerThan(mostCases / cases))
    return false;
  uint32_t count = (range.getUpper() - range.getLower()).getZExtValue();
  terms[value] = {uint32_t(range.getLower().getZExtValue()), cases, count};
  cases *= count;
  return true;
}

void Formula::evaluate(Value *value, Term &term) {
  term.values.resize(cases, term.first);
  if (term.isOperation()) {
    auto *operation = cast<BinaryOperator>(value);
    for (auto [result, a, b] :
         zip(term.values, terms.find(operation->getOperand(0))->second.values,
             terms.find(operation->getOperand(1))->second.values))
      result = apply(operation->getOpcode(), a, b);
  } else if (term.count > 1) {
    for (uint32_t index = 0; index < cases; ++index)
      term.values[index] += index / term.period % term.count;
  }
}

bool Formula::isBelow(Value *value, uint64_t bound) {
  if (!add(value, 0))
    return false;
  for (auto &[known, term] : terms)
    evaluate(known, term);
  return std::ranges::max(terms[value].values) < bound;
}

/// Whether a check against a constant length cannot fail.
static bool alwaysHolds(ICmpInst &compare, ScalarEvolution &evolution) {
  auto *length = dyn_cast<ConstantInt>(compare.getOperand(1));
  if (!length || length->getBitWidth() != 32)
    return false;
  // Whatever its predicate, it holds from zero up to some bound.
  ConstantRange holds = ConstantRange::makeExactICmpRegion(
      compare.getPredicate(), length->getValue());
  return holds.contains(APInt(32, 0)) &&
         Formula(evolution).isBelow(compare.getOperand(0),
                                    holds.getUpper().getZExtValue());
}

PreservedAnalyses coral::enumerateGuards(Function &function,
                                         FunctionAnalysisManager &analyses) {
  SmallVector<Value *> pending;
  for (Instruction &inst : instructions(function))
    if (std::optional<MemoryAccess> access = MemoryAccess::match(inst);
        access && access->guard)
      pending.push_back(access->guard);

  bool changed = false;
  SmallPtrSet<Value *, 32> seen;
  while (!pending.empty()) {
    auto *guard = dyn_cast<Instruction>(pending.pop_back_val());
    if (!guard || !guard->getType()->isIntegerTy(1) ||
        !seen.insert(guard).second)
      continue;
    if (isa<BinaryOperator, SelectInst>(guard))
      append_range(pending, guard->operands());
    if (auto *compare = dyn_cast<ICmpInst>(guard);
        compare && isa<ConstantInt>(compare->getOperand(1)) &&
        alwaysHolds(*compare,
                    analyses.getResult<ScalarEvolutionAnalysis>(function))) {
      compare->replaceAllUsesWith(ConstantInt::getTrue(compare->getType()));
      changed = true;
    }
  }
  return keepCFG(changed);
}
