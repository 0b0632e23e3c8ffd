//===- Parser.cpp - Parses the machine IR ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Text.h"
#include "coral/ISA/Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace coral;
using namespace coral::sass;
using llvm::StringRef;

namespace {

/// Reads one line. After the first error it consumes nothing more.
class LineParser {
public:
  LineParser(StringRef line, std::vector<Function> &functions)
      : rest(line), functions(functions) {}

  /// Returns what is wrong with the line, or nothing.
  std::string parse();

private:
  static constexpr uint64_t mostValues = 1 << 24;

  void fail(const llvm::Twine &expected) {
    if (error.empty())
      error = ("expected " + expected + " at '" + rest + "'").str();
    rest = "";
  }
  bool accept(StringRef text) {
    rest = rest.ltrim();
    return rest.consume_front(text);
  }
  void expect(StringRef text) {
    if (!accept(text))
      fail("'" + text + "'");
  }
  StringRef takeName(bool withDots = false) {
    rest = rest.ltrim();
    StringRef name = rest.take_while([&](char c) {
      return llvm::isAlnum(c) || c == '_' || (withDots && c == '.');
    });
    rest = rest.drop_front(name.size());
    return name;
  }
  uint64_t takeNumber() {
    uint64_t number = 0;
    if ((rest = rest.ltrim()).consumeInteger(0, number))
      fail("a number");
    return number;
  }
  bool atOperand() {
    rest = rest.ltrim();
    return rest.find_first_of("%-!|_0123456789") == 0 ||
           rest.starts_with("c[") || rest.starts_with("SR") ||
           rest.starts_with("sp");
  }

  Value takeValue();
  Operand takeBareOperand();
  Operand takeOperand();
  void takeOperands(Inst &inst);
  void takeBlocks(llvm::SmallVectorImpl<BlockId> &blocks);
  void takeOperation(Inst &inst);
  void parseBlockHeader();
  void parseInst(Block &block);

  StringRef rest;
  std::vector<Function> &functions;
  std::string error;
};

} // namespace

Value LineParser::takeValue() {
  expect("%");
  const auto *prefix = llvm::find_if(
      classPrefixes, [&](StringRef text) { return accept(text); });
  uint64_t value = takeNumber();
  if (prefix == classPrefixes.end() || value >= mostValues) {
    fail("a value such as %r1");
    return 0;
  }
  std::vector<RegClass> &classes = functions.back().classes;
  classes.resize(std::max<size_t>(classes.size(), value + 1));
  classes[value] = RegClass(prefix - classPrefixes.begin());
  return value;
}

Operand LineParser::takeBareOperand() {
  if (accept("_"))
    return {};
  if (accept("sp"))
    return Operand::stackPointer();
  if (accept("c[")) {
    uint8_t bank = takeNumber();
    expect("][");
    Operand operand = Operand::cbank(bank, takeNumber());
    expect("]");
    return operand;
  }
  if (rest.starts_with("SR")) {
    if (std::optional<isa::SpecialReg> reg =
            isa::findSpecialReg(takeName(true)))
      return Operand::special(*reg);
    fail("a special register");
  }
  if (!rest.starts_with("%"))
    return Operand::imm(takeNumber());
  SmallVector<Value, 4> values;
  do
    values.push_back(takeValue());
  while (values.size() < 4 && accept(":"));
  return Operand::of(values);
}

Operand LineParser::takeOperand() {
  bool neg = accept("-") || accept("!");
  bool abs = accept("|");
  Operand operand = takeBareOperand();
  operand.neg = neg;
  operand.abs = abs;
  if (abs)
    expect("|");
  if (accept(".")) {
    const auto *name = llvm::find(swizzleNames, takeName());
    if (name == swizzleNames.end())
      fail("a swizzle");
    operand.swizzle = isa::Swizzle(name - swizzleNames.begin());
  }
  return operand;
}

void LineParser::takeOperands(Inst &inst) {
  if (!atOperand())
    return;
  do
    inst.operands.push_back(takeOperand());
  while (accept(","));
}

void LineParser::takeBlocks(llvm::SmallVectorImpl<BlockId> &blocks) {
  do {
    expect("bb");
    blocks.push_back(takeNumber());
  } while (accept(","));
}

void LineParser::takeOperation(Inst &inst) {
  StringRef name = takeName();
  inst.numResults = inst.operands.size();
  if (std::optional<Opcode> opcode = isa::findOpcode(name)) {
    inst.opcode = *opcode;
    inst.numResults =
        std::max<unsigned>(inst.numResults, isa::getNumResults(*opcode));
    inst.operands.resize(inst.numResults);
  } else if (const auto *pseudo = llvm::find(pseudoNames, name);
             !name.empty() && pseudo != pseudoNames.end()) {
    inst.pseudo = Pseudo(pseudo - pseudoNames.begin());
  } else {
    fail("an operation in place of '" + name + "'");
  }
  while (accept(".")) {
    if (std::optional<Mod> mod = isa::findMod(takeName()))
      inst.modifiers.add(*mod);
    else
      fail("a known modifier");
  }
}

void LineParser::parseInst(Block &block) {
  Inst &inst = block.insts.emplace_back();
  if (accept("@"))
    inst.guard = takeOperand();
  takeOperands(inst);
  if (!inst.operands.empty())
    expect("=");
  takeOperation(inst);
  takeOperands(inst);
  if (accept("else"))
    inst.otherwise = takeOperand();
  if (accept("object"))
    inst.object = takeNumber();
  inst.ordered = accept("ordered");
  if (accept("line"))
    inst.source.line = takeNumber();
  if (!inst.isTerminator())
    return;
  if (accept("to"))
    takeBlocks(block.succs);
  block.divergent = accept("divergent");
  if (accept("joins"))
    takeBlocks(block.joins);
  if (accept("leaves")) {
    block.leaves[0] = takeNumber();
    expect(",");
    block.leaves[1] = takeNumber();
  }
}

void LineParser::parseBlockHeader() {
  std::vector<Block> &blocks = functions.back().blocks;
  if (takeNumber() != blocks.size())
    fail("bb" + llvm::Twine(blocks.size()));
  expect(":");
  Block &block = blocks.emplace_back();
  if (accept("from"))
    takeBlocks(block.preds);
  block.cold = accept("cold");
  block.convergent = accept("convergent");
  if (accept("barrier"))
    block.barrier = takeNumber();
}

std::string LineParser::parse() {
  if (bool isKernel = accept("kernel "); isKernel || accept("subroutine ")) {
    functions.push_back({takeName(true).str(), isKernel});
    if (accept("frame"))
      functions.back().frameBytes = takeNumber();
  } else if (functions.empty()) {
    fail("'kernel' or 'subroutine'");
  } else if (accept("bb")) {
    parseBlockHeader();
  } else if (functions.back().blocks.empty()) {
    fail("'bb0:'");
  } else {
    parseInst(functions.back().blocks.back());
  }
  if (!rest.trim().empty())
    fail("the end of the line");
  return error;
}

Result<std::vector<Function>> sass::parseFunctions(StringRef text,
                                                   StringRef fileName) {
  std::vector<Function> functions;
  unsigned number = 0;
  for (StringRef whole : llvm::split(text, '\n')) {
    ++number;
    StringRef line = whole.split("//").first.trim();
    if (line.empty())
      continue;
    if (std::string error = LineParser(line, functions).parse(); !error.empty())
      return inputFailure(
          llvm::formatv("{0}:{1}: {2}", fileName, number, error));
  }
  return functions;
}
