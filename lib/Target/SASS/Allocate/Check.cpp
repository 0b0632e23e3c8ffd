//===- Check.cpp - Checks an allocation symbolically ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each block is run on symbols: it starts with its live values in their
// registers, and must end so. A copy passes its source's symbol on.

#include "Allocate/Allocate.h"
#include "IR/Text.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace coral;
using namespace coral::sass;

namespace {

class Checker {
public:
  Checker(const Function &function, const Allocation &allocation);
  Status run();

private:
  unsigned getLocation(Value value) const {
    return unsigned(function.classes[value]) * 256 +
           allocation.registers[value];
  }
  bool holds(Value value) const {
    return state[getLocation(value)] == symbols[value];
  }
  void write(Value value) { state[getLocation(value)] = symbols[value]; }
  const char *step(const Inst &inst);

  const Function &function;
  const Allocation &allocation;
  std::vector<Value> symbols;
  std::array<Value, size_t(numRegClasses) * 256> state;
};

} // namespace

Checker::Checker(const Function &function, const Allocation &allocation)
    : function(function), allocation(allocation),
      symbols(function.getNumValues()) {
  std::iota(symbols.begin(), symbols.end(), 0);
  for (const Block &block : function.blocks)
    for (const Inst &inst : block.insts) {
      if (inst.pseudo != Pseudo::Copy)
        continue;
      ArrayRef<Operand> sources = inst.sources();
      forEachDef(inst, [&](Value value) {
        if (const Operand &source = sources.consume_front();
            source.isValues() && !source.neg)
          symbols[value] = symbols[source.getValue()];
      });
    }
}

const char *Checker::step(const Inst &inst) {
  const char *problem = nullptr;
  for (const Operand &operand : inst.operands)
    for (auto [index, value] : llvm::enumerate(operand.values())) {
      unsigned first = getLocation(operand.getValue());
      if (first % operand.size || getLocation(value) != first + index)
        problem = "a tuple is not in aligned, consecutive registers";
    }
  ArrayRef<Operand> tied =
      inst.isPhi() ? inst.sources() : ArrayRef(inst.otherwise);
  for (const Operand &source : tied)
    for (auto [index, value] : llvm::enumerate(source.values()))
      if (getLocation(value) != getLocation(inst.operands[0].words[index]))
        problem = "a value is not in the register that takes it over";
  if (!inst.isPhi())
    forEachUse(inst, [&](Value value) {
      problem = holds(value) ? problem : "an operand has been overwritten";
    });
  forEachDef(inst, [&](Value value) { write(value); });
  return problem;
}

Status Checker::run() {
  Liveness liveness(function);
  std::string place =
      "internal error: wrong register allocation in " + function.name;
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    state.fill(noIndex);
    for (Value value : liveness.in[id])
      write(value);
    for (const Inst &inst : block.insts)
      if (const char *problem = step(inst))
        return inputFailure(place + " at '" + toString(function, inst) +
                            "': " + problem);
    if (!llvm::all_of(liveness.out[id],
                      [&](Value value) { return holds(value); }))
      return inputFailure(place + ": a value does not survive bb" +
                          std::to_string(id));
  }
  return {};
}

Status sass::checkAllocation(const Function &function,
                             const Allocation &allocation) {
  return Checker(function, allocation).run();
}
