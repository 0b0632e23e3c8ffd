//===- BalancePipes.cpp - Shares integer work between two pipes -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ALU takes a warp every other cycle, and so does the half of the FMA pipe
// that does integers. Shifts and logic have only the ALU, but an addition is
// also a multiply-add by one.

#include "IR/Builder.h"
#include "IR/Legality.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

/// Cycles for which each resource is busy.
struct Load {
  void add(const Inst &inst) {
    isa::Pipe pipe =
        inst.isMachine() ? inst.getProperties().pipe : isa::Pipe::None;
    issue += inst.isMachine();
    alu += pipe == isa::Pipe::ALU ? 2 : 0;
    fma += pipe == isa::Pipe::IMAD ? 2 : pipe == isa::Pipe::Wide ? 4 : 0;
    f64 += pipe == isa::Pipe::F64 ? 2 : 0;
  }
  /// Whether moving one instruction from the ALU, as `count` others, shortens
  /// the longest of them.
  bool gainsFromMoving(int count) const {
    return alu > std::max({issue + count - 1, fma + 2 * count, f64});
  }

  int issue = 0, alu = 0, fma = 0, f64 = 0;
};

} // namespace

static std::optional<Inst> addInFMAPipe(const Function &function, Operand a,
                                        Operand b, Operand result) {
  for (auto [x, y] : {std::pair(a, b), std::pair(b, a)})
    for (const Inst &inst :
         {makeInst(Opcode::IMAD, {}, {x, Operand::imm(1), y}, result),
          makeInst(Opcode::VIADD, {}, {x, y}, result)})
      if (isLegal(function, inst))
        return inst;
  return std::nullopt;
}

/// The instructions that do an addition in the FMA pipe, if there are any.
static SmallVector<Inst, 2> moveAddition(Function &function, const Inst &inst,
                                         const Load &load) {
  if (!inst.is(Opcode::IADD3) || inst.isGuarded() ||
      !inst.operands[1].isNone() || !inst.operands[2].isNone())
    return {};
  SmallVector<Operand, 3> terms(llvm::make_filter_range(
      inst.sources(), std::not_fn(std::mem_fn(&Operand::isZero))));
  if (terms.size() < 2 || !load.gainsFromMoving(terms.size() - 1))
    return {};
  SmallVector<Inst, 2> code;
  Operand sum = terms[0];
  for (size_t index = 1; index < terms.size(); ++index) {
    Operand result = index + 1 == terms.size()
                         ? inst.operands[0]
                         : function.createTuple(RegClass::Reg, 1);
    std::optional<Inst> step = addInFMAPipe(
        function, std::exchange(sum, result), terms[index], result);
    if (!step)
      return {};
    code.emplace_back(*step).source = inst.source;
  }
  return code;
}

void sass::balancePipes(Function &function) {
  for (Block &block : function.blocks) {
    Load total, sofar;
    for (const Inst &inst : block.insts)
      total.add(inst);
    if (!total.gainsFromMoving(1))
      continue;
    // Deciding by the load so far spreads the moved instructions evenly.
    for (Inst &inst : std::exchange(block.insts, {})) {
      Load with = sofar;
      with.add(inst);
      SmallVector<Inst, 2> code = moveAddition(function, inst, with);
      if (code.empty())
        code.push_back(std::move(inst));
      for (Inst &step : code)
        sofar.add(block.insts.emplace_back(std::move(step)));
    }
  }
}
