//===- Emitter.cpp - Statements, scopes and control flow ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace coral::ptx {

Emitter::Emitter(Function &function, Faults &faults)
    : IRBuilder(function.getContext()), function(function), faults(faults) {}

Value *Emitter::fail(Location location, const Twine &message, Type *type) {
  faults.add(location, message);
  return type ? PoisonValue::get(type) : nullptr;
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

AllocaInst *Emitter::createAlloca(Type *type, StringRef name) {
  BasicBlock &entry = function.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin())
      .CreateAlloca(type, nullptr, name.ltrim('%'));
}

/// An unwritten register holds some value, but the same one at each use.
AllocaInst *Emitter::createRegister(Type *type, StringRef name) {
  AllocaInst *storage = scalars.emplace_back(createAlloca(type, name));
  IRBuilder<> after(storage->getParent(), std::next(storage->getIterator()));
  after.CreateStore(after.CreateFreeze(PoisonValue::get(type)), storage);
  return storage;
}

Binding Emitter::createStorage(const Variable &variable, StringRef name) {
  Space space = variable.space;
  if (space == Space::Global || space == Space::Const ||
      space == Space::Shared) {
    GlobalVariable *global = declareGlobal(
        variable, function.getName() + "." + name, getModule(), faults);
    initializeGlobal(variable, *global, faults);
    global->setExternallyInitialized(false);
    if (!global->isDeclaration())
      global->setLinkage(GlobalValue::InternalLinkage);
    return {space, global};
  }
  if (variable.initializer)
    fail(variable.location,
         "only '.global' and '.const' variables have initialisers");
  if (space == Space::Local || variable.isArray()) {
    AllocaInst *storage =
        createAlloca(ArrayType::get(getInt8Ty(), variable.getBytes()), name);
    storage->setAlignment(getAlignment(variable));
    return {space, storage};
  }
  Type *type = space == Space::Reg && variable.lanes == 1
                   ? convert(variable.type)
                   : getIntNTy(variable.getElementBits());
  return {space, createRegister(type, name), type, variable.lanes};
}

void Emitter::bind(const Variable &variable, Binding binding) {
  if (variable.name != "_" &&
      !scopes.back().names.try_emplace(variable.name, binding).second)
    fail(variable.location, "'" + variable.name + "' is already declared");
}

void Emitter::declare(const Variable &variable) {
  if (!variable.count)
    return bind(variable, createStorage(variable, variable.name));
  auto [entry, isNew] =
      scopes.back().ranges.try_emplace(variable.name, variable);
  // The text of inline assembly does not outlive its statement.
  entry->second.name = entry->first();
  if (!isNew)
    fail(variable.location, "'" + variable.name + "' is already declared");
}

std::optional<Binding> Emitter::findName(StringRef name) {
  size_t firstDigit = name.rtrim("0123456789").size();
  for (Scope &scope : reverse(scopes)) {
    if (auto found = scope.names.find(name); found != scope.names.end())
      return found->second;
    for (size_t at = firstDigit; at < name.size(); ++at) {
      auto range = scope.ranges.find(name.take_front(at));
      uint64_t index;
      if (range != scope.ranges.end() &&
          (name[at] != '0' || at + 1 == name.size()) &&
          !name.drop_front(at).getAsInteger(10, index) &&
          index < *range->second.count)
        return scope.names[name] = createStorage(range->second, name);
    }
  }
  GlobalValue *global = getModule().getNamedValue(name);
  if (auto *alias = dyn_cast_or_null<GlobalAlias>(global))
    global = alias->getAliaseeObject();
  if (!global)
    return std::nullopt;
  for (Space space : {Space::Global, Space::Shared, Space::Const})
    if (global->getAddressSpace() == getAddressSpace(space))
      return Binding{space, global};
  return Binding{Space::Generic, global};
}

AllocaInst *Emitter::getCarry() {
  return carry ? carry : carry = createRegister(getInt1Ty(), "carry");
}

Value *Emitter::readCarry() { return CreateLoad(getInt1Ty(), getCarry()); }

void Emitter::assign(Value *storage, Value *value) {
  if (guard)
    value = CreateSelect(guard, value, CreateLoad(value->getType(), storage));
  CreateStore(value, storage);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

BasicBlock *Emitter::createBlock(const Twine &name) {
  return BasicBlock::Create(getContext(), name, &function, continuation);
}

void Emitter::startUnreachedBlock() { SetInsertPoint(createBlock()); }

/// Declares the labels of the scope that `statements` start in.
void Emitter::declareLabels(ArrayRef<Statement> statements) {
  int depth = 0;
  for (const Statement &statement : statements) {
    if (const auto *brace = std::get_if<Brace>(&statement);
        brace && (depth += brace->opens ? 1 : -1) < 0)
      return;
    const auto *label = std::get_if<Label>(&statement);
    if (!label || depth)
      continue;
    BasicBlock *block = label->marksCode() ? createBlock(label->name) : nullptr;
    if (!scopes.back().labels.try_emplace(label->name, label, block).second)
      fail(label->location,
           "the label '" + label->name + "' is already defined");
  }
}

const Label *Emitter::findLabel(const Operand &operand, BasicBlock **block) {
  for (Scope &scope : reverse(scopes)) {
    auto [label, code] = scope.labels.lookup(operand.name);
    if (!label || !code != !block)
      continue;
    if (block)
      *block = code;
    return label;
  }
  fail(operand.location, operand.kind != Operand::Name ? "expected a label"
                         : block
                             ? "there is no label '" + operand.name.str() + "'"
                             : "there is no prototype or list of targets '" +
                                   operand.name.str() + "'");
  return nullptr;
}

void Emitter::branch(const Operand &target) {
  BasicBlock *taken = nullptr;
  if (!findLabel(target, &taken))
    return;
  BasicBlock *next = createBlock();
  if (guard)
    CreateCondBr(guard, taken, next);
  else
    CreateBr(taken);
  SetInsertPoint(next);
}

void Emitter::emitReturn() {
  SmallVector<Value *, 1> values;
  for (const Binding &result : results)
    values.push_back(toBits(CreateLoad(result.type, result.storage)));
  if (continuation && !function.getReturnType()->isVoidTy())
    fail("cannot leave a function that has a result");
  else if (values.empty())
    CreateRetVoid();
  else if (values.size() == 1)
    CreateRet(values[0]);
  else
    CreateAggregateRet(values.data(), values.size());
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

unsigned Emitter::getVectorSize() const {
  return has("v2") ? 2 : has("v4") ? 4 : has("v8") ? 8 : 1;
}

Space Emitter::getSpace() const {
  for (StringRef modifier : instr->modifiers)
    if (std::optional<Space> space = findSpace(modifier))
      return *space;
  return Space::Generic;
}

DataType Emitter::getOperandType(char letter) const {
  switch (letter) {
  case 't':
    return types[0];
  case 'm':
    return types[1];
  case 's':
    return types.back();
  case 'w':
    return DataType::ofBits(2 * types[0].bits);
  case 'p':
    return *DataType::find("pred");
  default:
    return DataType::ofBits(letter == 'u' ? 32 : 64);
  }
}

Value *Emitter::computeLanes(const Form &form, StringRef letters,
                             Values sources) {
  for (DataType &type : types)
    type = type.getLane();
  SmallVector<Value *, 2> lanes;
  for (unsigned lane : {0, 1}) {
    SmallVector<Value *, 4> parts(sources);
    for (auto [part, letter] : zip(parts, letters))
      if (DataType type = getOperandType(letter); part && letter != 'p')
        part = CreateBitCast(extract(part, lane * type.bits, type.bits),
                             convert(type));
    lanes.push_back(form.compute(*this, parts));
  }
  return pack(lanes);
}

void Emitter::apply(const Form &form) {
  auto [required, optional] = StringRef(form.operands).split('?');
  bool hasResult = required.contains('=');
  std::string letters =
      (required.drop_front(hasResult ? 2 : 0) + optional).str();
  ArrayRef<Operand> operands = instr->operands;
  size_t most = letters.size() + hasResult, least = most - optional.size();
  if (operands.size() < least || operands.size() > most) {
    fail("takes " + Twine(least) +
         (least == most ? "" : " to " + std::to_string(most)) +
         (most == 1 ? " operand" : " operands") + ", but has " +
         Twine(operands.size()));
    return;
  }

  SmallVector<Value *, 4> sources(letters.size());
  for (auto [source, letter, operand] :
       zip(sources, letters, operands.drop_front(hasResult))) {
    if (letter == 'a' && operand.kind != Operand::Address)
      fail(operand.location, "expected an address in brackets");
    else if (letter != '*')
      source = letter == 'a' ? readAddress(operand, getSpace())
                             : read(operand, getOperandType(letter));
  }
  if (faults.first)
    return;
  bool isPacked =
      form.kind == Form::Lanewise && !types.empty() && types[0].lanes > 1;
  Value *result = isPacked ? computeLanes(form, letters, sources)
                           : form.compute(*this, sources);
  if (!hasResult || faults.first)
    return;
  bool isPair = wantsSecondResult() && secondResult;
  write(isPair ? operands[0].elements[0] : operands[0], result,
        !types.empty() && isSigned());
  if (isPair)
    write(operands[0].elements[1], secondResult);
}

void Emitter::lower(const Instr &next) {
  instr = &next;
  guard = secondResult = nullptr;
  std::string problem;
  const Form *form = findForm(next, problem);
  if (!form)
    return faults.add(next.location, problem);
  types.clear();
  for (StringRef modifier : next.modifiers)
    if (std::optional<DataType> type = DataType::find(modifier))
      types.push_back(*type);

  if (next.guard)
    guard = read(*next.guard, getOperandType('p'));
  if (!guard || form->kind != Form::Effect)
    return apply(*form);
  BasicBlock *taken = createBlock(), *after = createBlock();
  CreateCondBr(std::exchange(guard, nullptr), taken, after);
  SetInsertPoint(taken);
  apply(*form);
  CreateBr(after);
  SetInsertPoint(after);
}

void Emitter::lower(ArrayRef<Statement> statements, Locator locate) {
  declareLabels(statements);
  for (auto [index, statement] : enumerate(statements)) {
    if (faults.first)
      return;
    if (const auto *next = std::get_if<Instr>(&statement)) {
      SetCurrentDebugLocation(locate(*next));
      lower(*next);
    } else if (const auto *variable = std::get_if<Variable>(&statement)) {
      declare(*variable);
    } else if (const auto *label = std::get_if<Label>(&statement)) {
      if (BasicBlock *block = scopes.back().labels[label->name].second) {
        block->moveAfter(GetInsertBlock());
        CreateBr(block);
        SetInsertPoint(block);
      }
    } else if (const auto *pragma = std::get_if<Pragma>(&statement)) {
      if (pragma->text == "nounroll")
        rolledLoops.emplace_back(GetInsertBlock());
    } else if (std::get<Brace>(statement).opens) {
      scopes.emplace_back();
      declareLabels(statements.drop_front(index + 1));
    } else {
      scopes.pop_back();
    }
  }
  scopes.back().labels.clear();
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

void Emitter::lowerBody(const Routine &routine, Locator locate) {
  SetInsertPoint(createBlock("entry"));
  Argument *argument = function.arg_begin();
  auto bindArgument = [&](const Variable &variable) {
    argument->setName(variable.name);
    Binding binding = variable.isArray()
                          ? Binding{Space::Param, argument}
                          : createStorage(variable, variable.name);
    if (binding.type)
      CreateStore(CreateBitCast(argument, binding.type), binding.storage);
    bind(variable, binding);
    ++argument;
  };
  for_each(routine.signature.parameters, bindArgument);
  for (const Variable &result : routine.signature.results) {
    if (result.isArray())
      bindArgument(result);
    else
      bind(result, results.emplace_back(createStorage(result, result.name)));
  }
  scopes.emplace_back();
  lower(*routine.body, locate);
  emitReturn();
}

void Emitter::lowerInline(CallInst &call, ArrayRef<Statement> statements) {
  BasicBlock *before = call.getParent();
  continuation = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  SetInsertPoint(before);
  SetCurrentDebugLocation(call.getDebugLoc());

  // PTX has no register of a pointer's type, nor of a vector's.
  auto getCarrier = [&](Type *type) {
    return getIntNTy(function.getDataLayout().getTypeSizeInBits(type));
  };
  SmallVector<AllocaInst *> registers;
  auto addOperand = [&](Type *type) {
    AllocaInst *storage = createRegister(getCarrier(type), "");
    scopes.back().names["%$" + std::to_string(registers.size())] = {
        Space::Reg, storage, getCarrier(type)};
    return registers.emplace_back(storage);
  };
  Type *whole = call.getType();
  ArrayRef<Type *> outputs = whole->isStructTy() ? whole->subtypes()
                             : whole->isVoidTy() ? ArrayRef<Type *>()
                                                 : ArrayRef(whole);
  for_each(outputs, addOperand);
  for (Value *input : call.args())
    CreateStore(
        input->getType()->isPointerTy()
            ? toAddress(input, getCarrier(input->getType())->getBitWidth())
            : toBits(input),
        addOperand(input->getType()));
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    for (auto [index, constraint] : enumerate(assembly->ParseConstraints()))
      if (constraint.hasMatchingInput())
        CreateStore(
            CreateZExtOrTrunc(
                CreateLoad(
                    registers[constraint.MatchingInput]->getAllocatedType(),
                    registers[constraint.MatchingInput]),
                registers[index]->getAllocatedType()),
            registers[index]);

  lower(statements, [&](const Instr &) { return call.getDebugLoc(); });
  Value *result = outputs.empty() ? nullptr : PoisonValue::get(whole);
  for (auto [index, type] : enumerate(outputs)) {
    Value *value = CreateLoad(getCarrier(type), registers[index]);
    value = type->isPointerTy()
                ? toPointer(value, type->getPointerAddressSpace())
                : CreateBitCast(value, type);
    result =
        whole->isStructTy() ? CreateInsertValue(result, value, index) : value;
  }
  CreateBr(continuation);
  if (result)
    call.replaceAllUsesWith(result);
}

void Emitter::markRolledLoops() {
  DominatorTree dominators(function);
  for (Value *marked : rolledLoops) {
    if (!marked)
      continue;
    MDNode *disable = MDNode::get(
        getContext(), MDString::get(getContext(), "llvm.loop.unroll.disable"));
    MDNode *loop = MDNode::getDistinct(getContext(), {nullptr, disable});
    loop->replaceOperandWith(0, loop);
    for (BasicBlock *latch : predecessors(cast<BasicBlock>(marked)))
      if (dominators.dominates(cast<BasicBlock>(marked), latch))
        latch->getTerminator()->setMetadata(LLVMContext::MD_loop, loop);
  }
}

/// Whether a product is fused depends on its uses, which must not hide behind
/// the casts to and from a `.b32` register.
static void removeRoundTrips(Function &function) {
  SmallVector<WeakTrackingVH> dead;
  for (Instruction &inst : instructions(function)) {
    auto *inner = llvm::isa<BitCastInst>(inst)
                      ? dyn_cast<BitCastInst>(inst.getOperand(0))
                      : nullptr;
    if (inner && inner->getSrcTy() == inst.getType())
      inst.replaceAllUsesWith(inner->getOperand(0));
    if (inst.use_empty())
      dead.emplace_back(&inst);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(dead);
}

void Emitter::finish() {
  EliminateUnreachableBlocks(function);
  markRolledLoops();
  erase_if(scalars, std::not_fn(isAllocaPromotable));
  DominatorTree dominators(function);
  PromoteMemToReg(scalars, dominators);
  removeRoundTrips(function);

  SmallVector<IntToPtrInst *> casts;
  for (Value *made : pointerCasts)
    if (made)
      casts.push_back(cast<IntToPtrInst>(made));
  recoverPointers(function, casts);
  removeRoundTrips(function);
}

} // namespace coral::ptx
