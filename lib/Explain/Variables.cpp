//===- Variables.cpp - Costly types and places of values ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analyses.h"
#include "coral/Support/Text.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace coral::explain {

/// Those of the kernel and of all that it calls.
static std::vector<Instruction *> getInstructions(Function &kernel) {
  SetVector<Function *> functions;
  functions.insert(&kernel);
  std::vector<Instruction *> all;
  for (size_t i = 0; i < functions.size(); ++i)
    for (Instruction &inst : instructions(*functions[i])) {
      all.push_back(&inst);
      if (auto *call = dyn_cast<CallBase>(&inst);
          call && call->getCalledFunction())
        functions.insert(call->getCalledFunction());
    }
  return all;
}

static bool isF64(const Value *value) {
  return value->getType()->getScalarType()->isDoubleTy();
}

/// Whether f64 bits come in or go out here, as opposed to being converted.
static bool passesF64(const Instruction &inst) {
  if (auto *call = dyn_cast<CallBase>(&inst))
    return !call->getCalledFunction() ||
           !call->getCalledFunction()->isDeclaration() ||
           (llvm::isa<IntrinsicInst>(call) && call->mayReadOrWriteMemory());
  return inst.mayReadOrWriteMemory() ||
         llvm::isa<BitCastInst, ExtractValueInst, InsertValueInst, ReturnInst>(
             inst) ||
         any_of(inst.operand_values(), [](const Value *operand) {
           return llvm::isa<Argument>(operand) && isF64(operand);
         });
}

void checkPrecision(const Subject &subject, KernelReport &kernel) {
  // A web of f64 values that nothing loads or stores starts and ends in other
  // types, which is what a stray literal or cast makes.
  EquivalenceClasses<Instruction *> webs;
  std::vector<Instruction *> members;
  for (Instruction *inst : getInstructions(subject.function)) {
    if (!isF64(inst) && none_of(inst->operand_values(), isF64))
      continue;
    members.push_back(inst);
    webs.insert(inst);
    for (Value *operand : inst->operand_values())
      if (auto *source = dyn_cast<Instruction>(operand);
          source && isF64(source))
        webs.unionSets(inst, source);
  }

  struct Web {
    Instruction *first = nullptr;
    unsigned operations = 0;
    bool isIntended = false;
  };
  MapVector<Instruction *, Web> found;
  for (Instruction *inst : members) {
    Web &web = found[webs.getLeaderValue(inst)];
    web.isIntended |= passesF64(*inst);
    if (llvm::isa<BinaryOperator, CallBase, FCmpInst>(inst) &&
        !passesF64(*inst) && !web.operations++)
      web.first = inst;
  }

  std::map<Place, unsigned> accidents;
  std::optional<Place> intended;
  for (const Web &web : make_second_range(found))
    if (web.operations && !web.isIntended)
      accidents[subject.sources.locate(*web.first)] += web.operations;
    else if (web.operations && !intended)
      intended = subject.sources.locate(*web.first);
  for (auto [place, operations] : accidents)
    kernel.findings.push_back(
        {"accidental-f64", Severity::Warning, Category::Performance, place,
         concat(
             operations,
             operations == 1 ? " operation runs" : " operations run",
             " in f64, which is slow on this target, though no f64 is loaded "
             "or stored for ",
             operations == 1 ? "it" : "them"),
         "unless the precision is meant, write the literals and casts as f32, "
         "and call the f32 functions"});
  if (intended)
    kernel.findings.push_back(
        {"slow-f64", Severity::Note, Category::Performance, *intended,
         "this target runs f64 at a sixteenth of the rate of f32, or less",
         subject.language == Language::PTX || subject.language == Language::LLVM
             ? "use f32 where it is precise enough"
             : "use f32 where it is precise enough, or try --f64 df64"});
}

/// The first place at which a variable is indexed by a value.
static Instruction *findDynamicIndex(Instruction &pointer, unsigned depth = 0) {
  constexpr unsigned deepest = 6;
  Instruction *first = nullptr;
  for (User *user : pointer.users()) {
    auto *address = dyn_cast<GetElementPtrInst>(user);
    Instruction *found = !address || depth == deepest ? nullptr
                         : address->hasAllConstantIndices()
                             ? findDynamicIndex(*address, depth + 1)
                             : address;
    auto line = [](Instruction *inst) {
      // No line comes last.
      return (inst->getDebugLoc() ? inst->getDebugLoc().getLine() : 0) - 1;
    };
    if (found && (!first || line(found) < line(first)))
      first = found;
  }
  return first;
}

std::vector<Finding> findLocalArrays(const Subject &subject) {
  std::vector<Finding> findings;
  for (Instruction *inst : getInstructions(subject.function)) {
    auto *variable = dyn_cast<AllocaInst>(inst);
    // The math library's scratch arrays are not the user's to change.
    if (!variable || variable->use_empty() ||
        inst->getFunction()->getName().starts_with("__coral"))
      continue;
    std::optional<TypeSize> size =
        variable->getAllocationSize(variable->getDataLayout());
    Instruction *index = findDynamicIndex(*variable);
    findings.push_back(
        {"local-array", Severity::Warning, Category::Performance,
         subject.sources.locate(
             index ? *index : *cast<Instruction>(variable->user_back())),
         concat("a private variable",
                size ? concat(" of ", size->getFixedValue(), " bytes") : "",
                " lives in local memory, because ",
                index ? "its index is not a constant"
                      : "its address is needed"),
         "index it only in loops of constant length, which unroll; or choose "
         "among its elements with selects; or move it to workgroup memory"});
  }
  return findings;
}

} // namespace coral::explain
