//===- Selector.cpp - Selects values, control flow and calls --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Select/Selector.h"
#include "coral/Optimizer/GPUCostModel.h"

#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace coral;
using namespace coral::sass;
using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;

Selector::Selector(llvm::Function &source, const SelectionContext &context,
                   Function &function)
    : Builder(function, function.blocks.emplace_back().insts), input(source),
      layout(source.getDataLayout()), context(context) {}

Parts Selector::refuse(const llvm::Twine &what, llvm::Type *type) {
  if (!failure) {
    std::string place = "in '" + input.getName().str() + "'";
    if (const llvm::DILocation *location =
            current ? current->getDebugLoc().get() : nullptr)
      place = llvm::formatv("{0}:{1}:{2}", location->getFilename(),
                            location->getLine(), location->getColumn());
    failure = inputFailure(llvm::formatv("{0}: {1}", place, what));
  }
  return Parts(type ? countWords(type) : 0, Operand::zero());
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

SmallVector<RegClass, 2> Selector::getClasses(llvm::Type *type) {
  SmallVector<RegClass, 2> classes;
  auto *vector = dyn_cast<llvm::FixedVectorType>(type);
  if (type->isAggregateType()) {
    for (unsigned index = 0;
         auto *element = llvm::ExtractValueInst::getIndexedType(type, index);
         ++index)
      classes.append(getClasses(element));
  } else if (!type->isVoidTy()) {
    unsigned words =
        llvm::divideCeil(layout.getTypeSizeInBits(type->getScalarType()), 32);
    classes.assign(size_t(words) * (vector ? vector->getNumElements() : 1),
                   type->isIntOrIntVectorTy(1) ? RegClass::Pred
                                               : RegClass::Reg);
  }
  return classes;
}

Parts Selector::split(const Operand &operand, unsigned words) {
  Parts parts;
  for (unsigned index = 0; index < words; ++index)
    parts.push_back(operand.getWord(index));
  return parts;
}

Parts Selector::getConstant(llvm::Constant &constant) {
  llvm::Type *type = constant.getType();
  Parts parts;
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant))
    return Parts(countWords(type), Operand::zero());
  if (auto *variable = dyn_cast<llvm::GlobalVariable>(&constant))
    return values[variable] = getAddressOf(*variable);
  if (auto *expression = dyn_cast<llvm::ConstantExpr>(&constant)) {
    llvm::unique_value inst(expression->getAsInstruction());
    Selected selected = selectOperation(cast<Instruction>(*inst));
    return selected ? *selected
                    : refuse("unsupported constant expression", type);
  }
  if (type->isVectorTy() || type->isAggregateType()) {
    for (unsigned index = 0;
         llvm::Constant *element = constant.getAggregateElement(index); ++index)
      parts.append(get(element));
    return parts;
  }
  if (!llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(constant))
    return refuse("the address of function '" + constant.getName() +
                      "' is not supported",
                  type);
  llvm::APInt bits =
      llvm::isa<llvm::ConstantInt>(constant)
          ? cast<llvm::ConstantInt>(constant).getValue()
          : cast<llvm::ConstantFP>(constant).getValue().bitcastToAPInt();
  bits = bits.zext(32 * countWords(type));
  for (unsigned at = 0; at < bits.getBitWidth(); at += 32)
    parts.push_back(Operand::imm(bits.extractBitsAsZExtValue(32, at)));
  return parts;
}

Parts Selector::get(llvm::Value *value) {
  auto found = values.find(value);
  return found != values.end() ? found->second
                               : getConstant(*cast<llvm::Constant>(value));
}

Parts Selector::getWords(llvm::Value *value) {
  Parts parts = get(value);
  for (auto [part, regClass] : llvm::zip(parts, getClasses(value->getType())))
    if (regClass == RegClass::Pred)
      part = toWord(part);
  return parts;
}

Parts Selector::fromWords(Parts words, llvm::Type *type) {
  for (auto [word, regClass] : llvm::zip(words, getClasses(type)))
    if (regClass == RegClass::Pred)
      word = isNonzero(logic(tableA & tableB, word, Operand::imm(1)));
  return words;
}

/// Vectors and aggregates only regroup parts.
Selector::Selected Selector::selectAggregate(Instruction &inst) {
  auto findMember = [&](llvm::Type *type, ArrayRef<unsigned> indices) {
    unsigned start = 0;
    for (unsigned index : indices) {
      for (unsigned before = 0; before < index; ++before)
        start +=
            countWords(llvm::ExtractValueInst::getIndexedType(type, before));
      type = llvm::ExtractValueInst::getIndexedType(type, index);
    }
    return start;
  };
  llvm::Type *whole = inst.getOperand(0)->getType();
  unsigned start = 0;
  if (auto *extract = dyn_cast<llvm::ExtractValueInst>(&inst)) {
    start = findMember(whole, extract->getIndices());
  } else if (auto *insert = dyn_cast<llvm::InsertValueInst>(&inst)) {
    start = findMember(whole, insert->getIndices());
  } else {
    auto *lane =
        dyn_cast<llvm::ConstantInt>(inst.getOperand(inst.getNumOperands() - 1));
    if (!lane ||
        lane->uge(cast<llvm::FixedVectorType>(whole)->getNumElements()))
      return std::nullopt;
    start = lane->getZExtValue() * countWords(whole->getScalarType());
  }
  Parts parts = get(inst.getOperand(0));
  if (llvm::isa<llvm::ExtractValueInst, llvm::ExtractElementInst>(inst))
    return Parts(ArrayRef(parts).slice(start, countWords(inst.getType())));
  llvm::copy(get(inst.getOperand(1)), parts.begin() + start);
  return parts;
}

/// Whether a type's parts are its bits, without gaps.
static bool isDense(llvm::Type *type) {
  auto *vector = dyn_cast<llvm::FixedVectorType>(type);
  return !vector || vector->getNumElements() == 1 ||
         type->getScalarSizeInBits() % 32 == 0;
}

Selector::Selected Selector::selectStructure(Instruction &inst) {
  Parts parts;
  switch (inst.getOpcode()) {
  case Instruction::PHI:
    for (RegClass regClass : getClasses(inst.getType()))
      append(Inst::makePseudo(
          Pseudo::Phi, parts.emplace_back(function.createTuple(regClass, 1)),
          {}));
    return parts;
  case Instruction::BitCast:
    if (!isDense(inst.getType()) || !isDense(inst.getOperand(0)->getType()))
      return std::nullopt;
    [[fallthrough]];
  case Instruction::Freeze:
    return get(inst.getOperand(0));
  case Instruction::Select: {
    Parts conditions = get(inst.getOperand(0));
    if (conditions.size() > 1)
      return std::nullopt;
    for (auto [a, b, regClass] :
         llvm::zip(get(inst.getOperand(1)), get(inst.getOperand(2)),
                   getClasses(inst.getType())))
      parts.push_back(
          regClass == RegClass::Reg
              ? select(conditions[0], a, b)
              : predicateLogic((tableA & tableB) | (~tableA & tableC),
                               conditions[0], a, b));
    return parts;
  }
  case Instruction::ShuffleVector: {
    Parts sources = get(inst.getOperand(0));
    sources.append(get(inst.getOperand(1)));
    size_t words = countWords(inst.getType()->getScalarType());
    for (int lane : cast<llvm::ShuffleVectorInst>(inst).getShuffleMask())
      llvm::append_range(
          parts, ArrayRef(sources).slice(std::max(lane, 0) * words, words));
    return parts;
  }
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
    return selectAggregate(inst);
  case Instruction::Call:
    if (auto *call = dyn_cast<llvm::IntrinsicInst>(&inst)) {
      if (call->getIntrinsicID() == llvm::Intrinsic::expect)
        return get(call->getArgOperand(0));
      return call->isAssumeLikeIntrinsic() && call->use_empty()
                 ? Selected(parts)
                 : selectWarp(*call);
    }
    return selectCall(cast<llvm::CallInst>(inst));
  default:
    return std::nullopt;
  }
}

Selector::Selected Selector::selectOperation(Instruction &inst) {
  if (Selected parts = selectPTX(inst))
    return parts;
  if (Selected parts = selectStructure(inst))
    return parts;
  if (Selected parts = selectMemory(inst))
    return parts;
  if (inst.getType()->isVectorTy())
    return std::nullopt;
  if (Selected parts = selectInteger(inst))
    return parts;
  return selectFloat(inst);
}

void Selector::selectInstruction(Instruction &inst) {
  current = &inst;
  if (const llvm::DILocation *location = inst.getDebugLoc();
      location && location->getLine())
    source = {context.data.getFileIndex(location->getFilename()),
              location->getLine()};
  if (inst.isTerminator())
    return selectTerminator(inst);
  Selected parts = selectOperation(inst);
  if (!parts) {
    auto *call = dyn_cast<llvm::IntrinsicInst>(&inst);
    std::string text;
    llvm::raw_string_ostream(text) << *inst.getType();
    parts = refuse("the SASS back end does not support '" +
                       (call ? call->getCalledFunction()->getName()
                             : inst.getOpcodeName()) +
                       "' of type " + text,
                   inst.getType());
  }
  // Every use of an f64 wants the same pair, so a constant half gets one move.
  if (inst.getType()->isDoubleTy() &&
      parts->front().isValues() != parts->back().isValues())
    parts = split(join(*parts), 2);
  if (!parts->empty())
    values[&inst] = std::move(*parts);
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

void Selector::selectArguments() {
  if (context.kernel) {
    for (auto [argument, param] :
         llvm::zip_equal(input.args(), context.kernel->params)) {
      uint32_t offset = context.chip.constants.params + param.offset;
      if (argument.hasByValAttr()) {
        values[&argument] = {Operand::imm(offset), Operand::zero()};
        continue;
      }
      Parts words = split(Operand::cbank(0, offset & ~3U),
                          countWords(argument.getType()));
      values[&argument] =
          fromWords(shiftByConstant(words, -8 * int(offset % 4), false),
                    argument.getType());
    }
    return;
  }
  returnAddress = function.createTuple(RegClass::Reg, 2);
  Parts results = {returnAddress};
  for (llvm::Argument &argument : input.args())
    for (unsigned index = countWords(argument.getType()); index > 0; --index)
      values[&argument].push_back(
          results.emplace_back(function.createTuple(RegClass::Reg, 1)));
  append(Inst::makePseudo(Pseudo::Arguments, results, {}));
  for (llvm::Argument &argument : input.args())
    values[&argument] = fromWords(values[&argument], argument.getType());
}

Parts Selector::selectCall(llvm::CallInst &call) {
  auto callee = context.subroutines.find(call.getCalledFunction());
  if (callee == context.subroutines.end())
    return refuse(call.getCalledFunction()
                      ? "'" + call.getCalledFunction()->getName().str() +
                            "' is undefined or recursive"
                      : "indirect calls and inline assembly are not supported",
                  call.getType());
  Parts arguments, results;
  for (llvm::Value *argument : call.args())
    arguments.append(getWords(argument));
  for (unsigned index = countWords(call.getType()); index > 0; --index)
    results.push_back(function.createTuple(RegClass::Reg, 1));
  append(Inst::makePseudo(Pseudo::Call, results, arguments)).object =
      callee->second;
  return fromWords(results, call.getType());
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Selector::selectTerminator(Instruction &inst) {
  // A constant expression may need code, which has to be in this block.
  for (llvm::BasicBlock *succ : llvm::successors(&inst))
    for (llvm::PHINode &phi : succ->phis())
      incoming[{&phi, inst.getParent()}] =
          get(phi.getIncomingValueForBlock(inst.getParent()));

  Parts sources;
  Pseudo pseudo = Pseudo::Exit;
  if (auto *branch = dyn_cast<llvm::BranchInst>(&inst)) {
    bool splits = function.blocks[blockIds[inst.getParent()]].succs.size() == 2;
    pseudo = splits ? Pseudo::Branch : Pseudo::Jump;
    if (splits)
      sources = get(branch->getCondition());
  } else if (llvm::isa<llvm::ReturnInst>(inst) && !context.kernel) {
    pseudo = Pseudo::Return;
    sources = {returnAddress};
    for (llvm::Value *result : inst.operands())
      sources.append(getWords(result));
  } else if (!llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(inst)) {
    refuse(llvm::Twine("the SASS back end does not support '") +
           inst.getOpcodeName() + "'");
  }
  append(Inst::makePseudo(pseudo, {}, sources));
}

void Selector::connectPhis() {
  for (auto [block, original] : llvm::zip(function.blocks, order))
    for (BlockId pred : block.preds) {
      Inst *next = block.insts.data();
      for (llvm::PHINode &phi : original->phis())
        for (const Operand &part : incoming[{&phi, order[pred]}])
          (next++)->operands.push_back(part);
    }
}

/// A post-order in which a loop's exits come before its body, so that the
/// reverse keeps each loop in one piece.
static std::vector<llvm::BasicBlock *>
orderBlocks(llvm::Function &function, const llvm::CycleInfo &cycles) {
  std::vector<llvm::BasicBlock *> order;
  llvm::SmallPtrSet<llvm::BasicBlock *, 32> seen;
  std::vector<std::pair<llvm::BasicBlock *, bool>> stack = {
      {&function.getEntryBlock(), false}};
  while (!stack.empty()) {
    auto [block, finished] = stack.back();
    stack.pop_back();
    if (finished)
      order.push_back(block);
    if (finished || !seen.insert(block).second)
      continue;
    stack.emplace_back(block, true);
    auto succs = llvm::to_vector(llvm::successors(block));
    const llvm::Cycle *cycle = cycles.getCycle(block);
    if (cycle)
      std::stable_partition(
          succs.begin(), succs.end(),
          [&](llvm::BasicBlock *succ) { return cycle->contains(succ); });
    for (llvm::BasicBlock *succ : succs)
      stack.emplace_back(succ, false);
  }
  std::ranges::reverse(order);
  return order;
}

static bool isUnlikely(llvm::BasicBlock &block) {
  constexpr uint64_t odds = 100;
  llvm::BasicBlock *pred = block.getSinglePredecessor();
  uint64_t taken, notTaken;
  if (pred && llvm::isa<llvm::BranchInst>(pred->getTerminator()) &&
      llvm::extractBranchWeights(*pred->getTerminator(), taken, notTaken))
    return pred->getTerminator()->getSuccessor(0) == &block
               ? taken * odds < notTaken
               : notTaken * odds < taken;
  return llvm::any_of(block, [](Instruction &inst) {
    auto *call = dyn_cast<llvm::CallInst>(&inst);
    return call && call->hasFnAttr(llvm::Attribute::Cold);
  });
}

void Selector::createBlocks() {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::CycleAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(getGPUCostModel); });
  analyses.registerPass([] { return llvm::UniformityInfoAnalysis(); });
  auto &uniformity = analyses.getResult<llvm::UniformityInfoAnalysis>(input);
  auto &cycles = analyses.getResult<llvm::CycleAnalysis>(input);

  order = orderBlocks(input, cycles);
  function.blocks.resize(order.size());
  for (auto [id, original] : llvm::enumerate(order))
    blockIds[original] = id;
  for (auto [id, block, original] : llvm::enumerate(function.blocks, order)) {
    for (llvm::BasicBlock *succ : llvm::successors(original))
      if (BlockId next = blockIds[succ];
          !llvm::is_contained(block.succs, next)) {
        block.succs.push_back(next);
        function.blocks[next].preds.push_back(id);
      }
    block.divergent =
        block.succs.size() == 2 && uniformity.hasDivergentTerminator(*original);
    // Only the forward edges are known so far.
    block.cold = id > 0 && (isUnlikely(*original) ||
                            llvm::all_of(block.preds, [&](BlockId pred) {
                              return pred == id || function.blocks[pred].cold;
                            }));
  }
}

Status Selector::run() {
  function.name = input.getName();
  function.isKernel = context.kernel != nullptr;
  function.frameBytes = context.calleeFrameBytes;
  createBlocks();
  setCode(function.blocks[0].insts);
  selectArguments();
  for (auto [block, original] : llvm::zip(function.blocks, order)) {
    setCode(block.insts);
    for (Instruction &inst : *original)
      selectInstruction(inst);
  }
  if (failure)
    return *failure;
  connectPhis();
  return {};
}

Result<Function> sass::selectFunction(llvm::Function &source,
                                      const SelectionContext &context) {
  Function function;
  CORAL_TRY(Selector(source, context, function).run());
  return function;
}
