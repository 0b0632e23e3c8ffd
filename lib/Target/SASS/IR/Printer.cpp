//===- Printer.cpp - Prints the machine IR --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Text.h"
#include "coral/ISA/Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace coral;
using namespace coral::sass;
using llvm::raw_ostream;

static void printNumber(raw_ostream &os, uint64_t number) {
  if (number < 10)
    os << number;
  else
    os << llvm::format_hex(number, 0);
}

static void printOperand(raw_ostream &os, const Function &function,
                         const Operand &operand) {
  if (operand.neg)
    os << (operand.isValues() &&
                   isPredicate(function.classes[operand.getValue()])
               ? '!'
               : '-');
  if (operand.abs)
    os << '|';
  switch (operand.kind) {
  case Operand::Kind::None:
    os << '_';
    break;
  case Operand::Kind::Values:
    llvm::interleave(
        operand.values(), os,
        [&](Value value) {
          os << '%' << classPrefixes[unsigned(function.classes[value])]
             << value;
        },
        ":");
    break;
  case Operand::Kind::Imm:
    printNumber(os, operand.getBits());
    break;
  case Operand::Kind::CBank:
    os << "c[" << unsigned(operand.bank) << "][";
    printNumber(os, operand.words[0]);
    os << ']';
    break;
  case Operand::Kind::Special:
    os << isa::getName(isa::SpecialReg(operand.words[0]));
    break;
  case Operand::Kind::StackPointer:
    os << "sp";
    break;
  }
  if (operand.abs)
    os << '|';
  if (operand.swizzle != isa::Swizzle::None)
    os << '.' << swizzleNames[unsigned(operand.swizzle)];
}

std::string sass::toString(const Function &function, const Inst &inst) {
  std::string text;
  llvm::raw_string_ostream os(text);
  auto printOne = [&](const Operand &operand) {
    printOperand(os, function, operand);
  };
  if (inst.isGuarded()) {
    os << '@';
    printOne(inst.guard);
    os << ' ';
  }
  ArrayRef<Operand> results = inst.results();
  while (inst.isMachine() && !results.empty() && results.back().isNone())
    results = results.drop_back();
  llvm::interleaveComma(results, os, printOne);
  os << (results.empty() ? "" : " = ");
  if (inst.isMachine())
    os << isa::getName(inst.opcode);
  else
    os << pseudoNames[unsigned(inst.pseudo)];
  for (unsigned mod = 0; mod < isa::numMods; ++mod)
    if (inst.modifiers.has(Mod(mod)))
      os << '.' << isa::getName(Mod(mod));
  os << (inst.sources().empty() ? "" : " ");
  llvm::interleaveComma(inst.sources(), os, printOne);
  if (!inst.otherwise.isNone()) {
    os << " else ";
    printOne(inst.otherwise);
  }
  if (inst.object)
    os << " object " << inst.object;
  if (inst.ordered)
    os << " ordered";
  if (inst.source.line)
    os << " line " << inst.source.line;
  return text;
}

static void printBlocks(raw_ostream &os, llvm::StringRef keyword,
                        ArrayRef<BlockId> blocks) {
  if (blocks.empty())
    return;
  os << ' ' << keyword << ' ';
  llvm::interleaveComma(blocks, os, [&](BlockId id) { os << "bb" << id; });
}

void sass::print(raw_ostream &os, const Function &function) {
  os << (function.isKernel ? "kernel " : "subroutine ") << function.name;
  if (function.frameBytes)
    os << " frame " << function.frameBytes;
  os << '\n';
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    os << "bb" << id << ':';
    printBlocks(os, "from", block.preds);
    os << (block.cold ? " cold" : "")
       << (block.convergent ? " convergent" : "");
    if (block.barrier != noIndex)
      os << " barrier " << block.barrier;
    for (const Inst &inst : block.insts)
      os << "\n  " << toString(function, inst);
    printBlocks(os, "to", block.succs);
    os << (block.divergent ? " divergent" : "");
    printBlocks(os, "joins", block.joins);
    if (block.leaves[0] || block.leaves[1])
      os << " leaves " << block.leaves[0] << ", " << block.leaves[1];
    os << '\n';
  }
}
