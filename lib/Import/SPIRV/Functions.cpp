//===- Functions.cpp - Functions and their control flow -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Blocks map to blocks and phis to block arguments. Merge instructions become
// the dialect's marks of structure: a selection has one pair, and a loop has
// one around it and one around each iteration.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include "Instructions.h"
#include "Limits.h"

using namespace coral;
using namespace coral::spirv;
namespace cf = mlir::cf;
namespace func = mlir::func;

/// The types of the arguments that carry a value.
static void appendTypes(SmallVector<mlir::Type> &types, const DataType &type,
                        mlir::MLIRContext *context) {
  if (type.isLarge())
    return types.push_back(ir::PointerType::get(context, ir::Space::Function));
  type.forEachScalar([&](const DataType::Member &scalar) {
    types.push_back(scalar.type->scalar);
  });
}

/// The labels that a terminator names.
static ArrayRef<Id> getSuccessors(const Instruction &terminator) {
  switch (terminator.opcode) {
  case spv::OpBranch:
    return terminator.ids;
  case spv::OpBranchConditional:
  case spv::OpSwitch:
    return ArrayRef(terminator.ids).drop_front();
  default:
    return {};
  }
}

class Functions::BodyImporter {
public:
  BodyImporter(Functions &parent, Imported &imported)
      : parent(parent), globals(parent.globals), module(globals.module),
        imported(imported), builder(globals.builder.getContext()),
        prologueBuilder(builder), e(builder, module.origin),
        prologue(prologueBuilder, module.origin) {}

  LogicalResult importFunction(const Function &function);
  LogicalResult emitEntry(const Instruction &entryPoint, func::FuncOp callee,
                          ArrayRef<const Instruction *> privates);

private:
  /// What is known about a block that can be reached.
  struct Target {
    const Block *source = nullptr;
    /// Where branches from outside a loop go, and where its back edge goes.
    mlir::Block *entrance = nullptr;
    mlir::Block *latch = nullptr;
    SmallVector<const Instruction *> phis;
    /// The constructs that end here, outermost first.
    SmallVector<Value, 1> tokens;
    bool isVisited = false;
    bool isImported = false;
  };

  void createFunction(StringRef name, mlir::TypeRange inputs,
                      mlir::TypeRange results);
  LogicalResult charge(const Instruction &inst, uint64_t operations);

  // Values.
  FailureOr<const DataType *> getType(const Instruction &inst);
  const Object *resolve(Id id, const Instruction &user);
  const Object &define(Id id, Object object);
  Object takeArguments(const DataType &type, mlir::ValueRange &arguments);
  LogicalResult passArguments(Id id, const DataType &type,
                              const Instruction &user,
                              SmallVector<Value> &arguments);

  // Blocks.
  FailureOr<std::vector<Id>> sortBlocks(const Function &function);
  LogicalResult prepareBlock(Id label);
  LogicalResult importBlock(Id label);
  void enterLoop(Id label, const Instruction &merge);
  void openConstruct(Id end);
  FailureOr<mlir::Block *> prepareEdge(Id from, Id to, const Instruction &user,
                                       SmallVector<Value> &arguments);

  // Instructions.
  LogicalResult importStatement(const Instruction &inst);
  LogicalResult importOperation(const Instruction &inst, const DataType &type);
  LogicalResult importVariable(const Instruction &inst, const DataType &type);
  LogicalResult initialise(const Instruction &variable, const Object &pointer);
  LogicalResult importCall(const Instruction &inst, const DataType &type);
  LogicalResult importReturn(const Instruction &inst);
  LogicalResult importBranch(Id label, const Instruction &inst);
  LogicalResult importTerminator(Id label, const Instruction &inst);

  Functions &parent;
  Globals &globals;
  const Module &module;
  Imported &imported;
  mlir::OpBuilder builder, prologueBuilder;
  /// `prologue` emits into a first block, whose values are known everywhere.
  Emitter e, prologue;
  const DataType *returnType = nullptr;
  /// Where a large result goes.
  Value returnMemory;
  std::unordered_map<Id, Object> objects;
  std::unordered_map<Id, Target> targets;
  /// The value of a phi for each predecessor.
  llvm::DenseMap<std::pair<Id, Id>, Id> incoming;
  /// The variable through which a large value reaches its phi.
  llvm::DenseMap<Id, Place> phiMemory;
};

void Functions::BodyImporter::createFunction(StringRef name,
                                             mlir::TypeRange inputs,
                                             mlir::TypeRange results) {
  imported.op = func::FuncOp::create(globals.builder, e.loc,
                                     globals.claimSymbol(name, "function"),
                                     builder.getFunctionType(inputs, results));
  prologue.loc = e.loc;
  prologueBuilder.setInsertionPointToEnd(imported.op.addEntryBlock());
  mlir::Block *first = appendBlock(prologue);
  prologueBuilder.setInsertionPoint(prologue.create<cf::BranchOp>(first));
  builder.setInsertionPointToEnd(first);
}

LogicalResult Functions::BodyImporter::charge(const Instruction &inst,
                                              uint64_t operations) {
  imported.inlinedSize += operations;
  parent.totalSize += operations;
  if (std::max(imported.inlinedSize, parent.totalSize) <= limits::operations)
    return success();
  return module.emitError(inst)
         << "with its calls inlined, the shader has more than "
         << limits::operations << " operations, which is the limit";
}

/// About how many operations it takes to move a value.
static uint64_t getWeight(const DataType &type) {
  return type.isLarge()
             ? 64 * std::min(type.scalarCount / 64, type.totalMembers)
             : type.scalarCount + type.totalMembers / 8;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

FailureOr<const DataType *>
Functions::BodyImporter::getType(const Instruction &inst) {
  static const DataType none;
  const DataType &type = inst.type ? globals.types.get(inst.type) : none;
  if (failed(checkValueType(module, inst, type)) ||
      failed(charge(inst, std::max<uint64_t>(getWeight(type), 1))))
    return failure();
  return &type;
}

const Object &Functions::BodyImporter::define(Id id, Object object) {
  if (object.type->kind == DataType::Pointer) {
    if (!object.access.type)
      object.access.type = &globals.types.getPointee(*object.type);
    object.access.isVolatile |=
        module.getDecoration(id, spv::DecorationVolatile) ||
        module.getDecoration(id, spv::DecorationCoherent);
  }
  return objects.try_emplace(id, std::move(object)).first->second;
}

const Object *Functions::BodyImporter::resolve(Id id, const Instruction &user) {
  const Object *object;
  if (auto found = objects.find(id); found != objects.end()) {
    object = &found->second;
  } else {
    FailureOr<Object> global = globals.use(prologue, id, user);
    if (failed(global))
      return nullptr;
    object = &define(id, std::move(*global));
    const Instruction &definition = *module.getDefinition(id);
    if (object->type->storage == spv::StorageClassPrivate &&
        definition.opcode == spv::OpVariable && !definition.ids.empty() &&
        !globals.isTable(id))
      imported.privates.push_back(&definition);
  }
  if (const DataType *pointee = object->access.type;
      pointee && pointee->refusal) {
    module.emitError(user) << *pointee->refusal;
    return nullptr;
  }
  return object;
}

Object Functions::BodyImporter::takeArguments(const DataType &type,
                                              mlir::ValueRange &arguments) {
  Object object{&type};
  size_t count = type.isLarge() ? 1 : type.scalarCount;
  if (type.isLarge())
    object.memory = arguments.front();
  else
    object.scalars = arguments.take_front(count);
  arguments = arguments.drop_front(count);
  return object;
}

LogicalResult
Functions::BodyImporter::passArguments(Id id, const DataType &type,
                                       const Instruction &user,
                                       SmallVector<Value> &arguments) {
  const Object *object = resolve(id, user);
  if (!object || failed(charge(user, getWeight(type))))
    return failure();
  if (!haveSameShape(*object->type, type) ||
      (type.isScalar() && object->scalars[0].getType() != type.scalar))
    return module.emitError(user) << "invalid SPIR-V: " << module.describe(id)
                                  << " has the wrong type";
  // The other side knows only the layout that the pointer's type has.
  if (const DataType *pointee = object->access.type;
      pointee && !haveSameLayout(*pointee, globals.types.getPointee(type)))
    return module.emitError(user)
           << "a pointer into a matrix with an explicit layout cannot be "
              "passed on";
  if (object->memory)
    arguments.push_back(getFunctionMemory(e, *object));
  else
    arguments.append(object->scalars);
  return success();
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

/// The blocks that can be reached, in reverse post-order. A definition then
/// comes before its uses, and only a back edge leads to an earlier block.
FailureOr<std::vector<Id>>
Functions::BodyImporter::sortBlocks(const Function &function) {
  for (const Block &block : function.blocks) {
    if (block.instructions.empty())
      return module.emitError(*function.header)
             << "invalid SPIR-V: a block is empty";
    targets[block.label].source = &block;
  }
  std::vector<Id> order;
  SmallVector<std::pair<Id, ArrayRef<Id>>> stack;
  auto visit = [&](Id label) {
    Target &target = targets[label];
    if (!std::exchange(target.isVisited, true))
      stack.emplace_back(label,
                         getSuccessors(*target.source->instructions.back()));
  };
  visit(function.blocks[0].label);
  while (!stack.empty()) {
    auto &[label, successors] = stack.back();
    if (successors.empty()) {
      order.push_back(stack.pop_back_val().first);
    } else if (Id next = successors.consume_back(); targets.contains(next)) {
      visit(next);
    } else {
      return module.emitError(*targets[label].source->instructions.back())
             << "invalid SPIR-V: " << module.describe(next)
             << " is not a block of this function";
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

LogicalResult Functions::BodyImporter::prepareBlock(Id label) {
  Target &target = targets[label];
  SmallVector<mlir::Type> types;
  for (const Instruction *phi : llvm::drop_end(target.source->instructions)) {
    if (phi->opcode != spv::OpPhi)
      break;
    FailureOr<const DataType *> type = getType(*phi);
    if (failed(type))
      return failure();
    target.phis.push_back(phi);
    for (size_t i = 0; i + 1 < phi->ids.size(); i += 2)
      incoming[{phi->result, phi->ids[i + 1]}] = phi->ids[i];
    if ((*type)->isLarge())
      phiMemory[phi->result] = allocate(prologue, **type);
    else
      appendTypes(types, **type, builder.getContext());
  }
  target.entrance = appendBlock(e, types);
  return success();
}

void Functions::BodyImporter::openConstruct(Id end) {
  if (parent.marksStructure)
    targets[end].tokens.push_back(e.create<ir::DivergeOp>());
}

/// Goes on from a loop's entrance to a header of its own, so that the marks of
/// the loop and of an iteration stand in different blocks.
void Functions::BodyImporter::enterLoop(Id label, const Instruction &merge) {
  Target &target = targets[label];
  mlir::TypeRange types = target.entrance->getArgumentTypes();
  mlir::Block *header = target.latch = appendBlock(e, types);
  openConstruct(merge.ids[0]);
  e.create<cf::BranchOp>(header, target.entrance->getArguments());
  builder.setInsertionPointToEnd(header);
  if (merge.ids[1] != label)
    return openConstruct(merge.ids[1]);

  // The iteration ends on the back edge itself.
  Value token = e.create<ir::DivergeOp>();
  mlir::OpBuilder::InsertionGuard guard(builder);
  target.latch = appendBlock(e, types);
  builder.setInsertionPointToEnd(target.latch);
  e.create<ir::ReconvergeOp>(token);
  e.create<cf::BranchOp>(header, target.latch->getArguments());
}

LogicalResult Functions::BodyImporter::importBlock(Id label) {
  Target &target = targets[label];
  target.isImported = true;
  ArrayRef<const Instruction *> body = target.source->instructions;
  const Instruction &terminator = *body.consume_back();
  const Instruction *merge = nullptr;
  if (!body.empty() && (body.back()->opcode == spv::OpLoopMerge ||
                        body.back()->opcode == spv::OpSelectionMerge))
    merge = body.consume_back();

  builder.setInsertionPointToEnd(target.entrance);
  e.loc = module.getLocation(*target.source->instructions[0]);
  for (Value token : llvm::reverse(target.tokens))
    e.create<ir::ReconvergeOp>(token);
  if (merge && merge->opcode == spv::OpLoopMerge && parent.marksStructure)
    enterLoop(label, *merge);

  mlir::ValueRange arguments = builder.getBlock()->getArguments();
  for (const Instruction *phi : target.phis) {
    const DataType &type = globals.types.get(phi->type);
    define(phi->result, type.isLarge() ? load(e, phiMemory[phi->result], type)
                                       : takeArguments(type, arguments));
  }
  for (const Instruction *inst : body.drop_front(target.phis.size())) {
    e.loc = module.getLocation(*inst);
    if (failed(importStatement(*inst)))
      return failure();
  }
  e.loc = module.getLocation(terminator);
  if (merge && merge->opcode == spv::OpSelectionMerge)
    openConstruct(merge->ids[0]);
  return importTerminator(label, terminator);
}

FailureOr<mlir::Block *>
Functions::BodyImporter::prepareEdge(Id from, Id to, const Instruction &user,
                                     SmallVector<Value> &arguments) {
  Target &target = targets[to];
  for (const Instruction *phi : target.phis) {
    const DataType &type = globals.types.get(phi->type);
    if (failed(passArguments(incoming.lookup({phi->result, from}), type, *phi,
                             arguments)))
      return failure();
    // Only the phi reads its variable, and every edge to it writes it first.
    if (type.isLarge())
      copy(e, {arguments.pop_back_val(), {&type}}, phiMemory[phi->result]);
  }
  return target.isImported && target.latch ? target.latch : target.entrance;
}

//===----------------------------------------------------------------------===//
// Terminators
//===----------------------------------------------------------------------===//

static void emitSwitch(Emitter &e, const Instruction &inst, Value selector,
                       ArrayRef<mlir::Block *> blocks,
                       ArrayRef<SmallVector<Value>> arguments) {
  unsigned width = selector.getType().getIntOrFloatBitWidth();
  unsigned caseWords = 1 + llvm::divideCeil(width, 32);
  SmallVector<llvm::APInt> values;
  SmallVector<mlir::Block *> cases;
  SmallVector<mlir::ValueRange> caseArguments;
  llvm::DenseSet<llvm::APInt> seen;
  for (size_t i = 1; i < blocks.size(); ++i) {
    auto words = inst.operands.slice(2 + (i - 1) * caseWords, caseWords - 1);
    auto value = llvm::APInt(64, words.front() | uint64_t(words.back()) << 32)
                     .trunc(width);
    if (!seen.insert(value).second)
      continue;
    values.push_back(value);
    cases.push_back(blocks[i]);
    caseArguments.push_back(arguments[i]);
  }
  if (cases.empty())
    e.create<cf::BranchOp>(blocks[0], arguments[0]);
  else
    e.create<cf::SwitchOp>(selector, blocks[0], arguments[0], values, cases,
                           caseArguments);
}

LogicalResult Functions::BodyImporter::importBranch(Id label,
                                                    const Instruction &inst) {
  SmallVector<mlir::Block *> blocks;
  SmallVector<SmallVector<Value>, 2> arguments;
  for (Id successor : getSuccessors(inst)) {
    FailureOr<mlir::Block *> block =
        prepareEdge(label, successor, inst, arguments.emplace_back());
    if (failed(block))
      return failure();
    blocks.push_back(*block);
  }
  if (inst.opcode == spv::OpBranch) {
    e.create<cf::BranchOp>(blocks[0], arguments[0]);
    return success();
  }

  const Object *selector = resolve(inst.ids[0], inst);
  if (!selector)
    return failure();
  bool isSwitch = inst.opcode == spv::OpSwitch;
  if (selector->type->kind != (isSwitch ? DataType::Int : DataType::Bool))
    return module.emitError(inst)
           << "invalid SPIR-V: the condition has the wrong type";
  if (isSwitch)
    emitSwitch(e, inst, selector->scalars[0], blocks, arguments);
  else
    e.create<cf::CondBranchOp>(selector->scalars[0], blocks[0], arguments[0],
                               blocks[1], arguments[1]);
  return success();
}

LogicalResult Functions::BodyImporter::importReturn(const Instruction &inst) {
  SmallVector<Value> results;
  if (inst.ids.empty() != (returnType->kind == DataType::Void))
    return module.emitError(inst)
           << "invalid SPIR-V: this return does not suit its function";
  if (!inst.ids.empty() &&
      failed(passArguments(inst.ids[0], *returnType, inst, results)))
    return failure();
  if (returnMemory)
    copy(e, {results.pop_back_val(), {returnType}},
         {returnMemory, {returnType}});
  e.create<func::ReturnOp>(results);
  return success();
}

LogicalResult
Functions::BodyImporter::importTerminator(Id label, const Instruction &inst) {
  switch (inst.opcode) {
  case spv::OpBranch:
  case spv::OpBranchConditional:
  case spv::OpSwitch:
    return importBranch(label, inst);
  case spv::OpReturn:
  case spv::OpReturnValue:
    return importReturn(inst);
  case spv::OpUnreachable:
    e.create<ir::ExitOp>();
    return success();
  default:
    return module.emitError(inst)
           << "a block of a compute shader cannot end in "
           << inst.getOpcodeName();
  }
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

LogicalResult Functions::BodyImporter::initialise(const Instruction &variable,
                                                  const Object &pointer) {
  Place place = dereference(e, pointer);
  const DataType &type = *place.access.type;
  if (const Constant *constant = globals.constants.find(variable.ids[0]);
      constant && constant->isNull()) {
    clear(e, place);
    return charge(variable, getWeight(type));
  }
  const Object *value = resolve(variable.ids[0], variable);
  if (!value)
    return failure();
  if (!haveSameShape(*value->type, type))
    return module.emitError(variable)
           << "invalid SPIR-V: the initialiser has the wrong type";
  store(e, *value, place);
  return charge(variable, getWeight(type));
}

LogicalResult Functions::BodyImporter::importVariable(const Instruction &inst,
                                                      const DataType &type) {
  if (type.storage != spv::StorageClassFunction)
    return module.emitError(inst)
           << "invalid SPIR-V: a local variable has the wrong storage class";
  if (std::optional<Object> table = globals.useTableOf(prologue, inst)) {
    define(inst.result, std::move(*table));
    return success();
  }
  const DataType &pointee = globals.types.getPointee(type);
  if (failed(checkValueType(module, inst, pointee)))
    return failure();
  const Object &pointer =
      define(inst.result, {&type, {allocate(e, pointee).pointer}});
  return inst.ids.empty() ? success() : initialise(inst, pointer);
}

LogicalResult Functions::BodyImporter::importCall(const Instruction &inst,
                                                  const DataType &type) {
  const Function &callee = *module.getFunction(inst.ids[0]);
  ArrayRef<Id> given = ArrayRef(inst.ids).drop_front();
  if (given.size() != callee.parameters.size() ||
      inst.type != callee.header->type)
    return module.emitError(inst)
           << "invalid SPIR-V: this call does not suit its function";
  SmallVector<Value> arguments;
  for (auto [id, parameter] : llvm::zip(given, callee.parameters))
    if (failed(passArguments(id, globals.types.get(parameter->type), inst,
                             arguments)))
      return failure();

  Object result{&type};
  if (type.isLarge())
    arguments.push_back(result.memory = allocate(e, type).pointer);
  const Imported &target = parent.functions[inst.ids[0]];
  result.scalars = e.create<func::CallOp>(target.op, arguments).getResults();
  define(inst.result, std::move(result));
  imported.inlinedSize += target.inlinedSize;
  return charge(inst, 0);
}

LogicalResult Functions::BodyImporter::importOperation(const Instruction &inst,
                                                       const DataType &type) {
  // The table already holds what is stored.
  if (inst.opcode == spv::OpStore && globals.isTable(inst.ids[0]))
    return success();
  SmallVector<const Object *> args;
  uint64_t weight = 0;
  for (Id id : ArrayRef(inst.ids).drop_front(inst.opcode == spv::OpExtInst)) {
    const Object *arg = resolve(id, inst);
    if (!arg)
      return failure();
    args.push_back(arg);
    if (!inst.result)
      weight = std::max(
          weight, getWeight(inst.opcode == spv::OpCopyMemory && arg->access.type
                                ? *arg->access.type
                                : *arg->type));
  }
  if (failed(charge(inst, weight)))
    return failure();

  e.precise = module.getDecoration(inst.result, spv::DecorationNoContraction)
                  .has_value();
  Site site{module, globals.types, inst, e, args, {&type}};
  if (failed(importInstruction(site)))
    return failure();
  if (inst.result)
    define(inst.result, std::move(site.result));
  return success();
}

LogicalResult
Functions::BodyImporter::importStatement(const Instruction &inst) {
  FailureOr<const DataType *> type = getType(inst);
  if (failed(type))
    return failure();
  if (inst.opcode == spv::OpVariable)
    return importVariable(inst, **type);
  if (inst.opcode == spv::OpFunctionCall)
    return importCall(inst, **type);
  return importOperation(inst, **type);
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

LogicalResult
Functions::BodyImporter::importFunction(const Function &function) {
  const Instruction &header = *function.header;
  SmallVector<mlir::Type> inputs, results;
  for (const Instruction *parameter : function.parameters) {
    FailureOr<const DataType *> type = getType(*parameter);
    if (failed(type))
      return failure();
    appendTypes(inputs, **type, builder.getContext());
  }
  FailureOr<const DataType *> type = getType(header);
  if (failed(type))
    return failure();
  returnType = *type;
  appendTypes(returnType->isLarge() ? inputs : results, *returnType,
              builder.getContext());

  e.loc = module.getLocation(header);
  createFunction(module.getName(header.result), inputs, results);
  mlir::ValueRange arguments = imported.op.getArguments();
  for (const Instruction *parameter : function.parameters)
    define(parameter->result,
           takeArguments(globals.types.get(parameter->type), arguments));
  if (returnType->isLarge())
    returnMemory = arguments.front();

  FailureOr<std::vector<Id>> order = sortBlocks(function);
  if (failed(order))
    return failure();
  for (Id label : *order)
    if (failed(prepareBlock(label)))
      return failure();
  e.create<cf::BranchOp>(targets[order->front()].entrance);
  for (Id label : *order)
    if (failed(importBlock(label)))
      return failure();
  return success();
}

LogicalResult
Functions::BodyImporter::emitEntry(const Instruction &entryPoint,
                                   func::FuncOp callee,
                                   ArrayRef<const Instruction *> privates) {
  e.loc = callee.getLoc();
  createFunction("entry", {}, {});
  for (const Instruction *variable : privates) {
    if (objects.contains(variable->result))
      continue;
    const Object *pointer = resolve(variable->result, entryPoint);
    if (!pointer || failed(initialise(*variable, *pointer)))
      return failure();
  }
  e.create<func::CallOp>(callee, mlir::ValueRange());
  e.create<func::ReturnOp>();
  return success();
}

Functions::Functions(Globals &globals)
    : globals(globals),
      marksStructure(llvm::any_of(globals.module.getInstructions(),
                                  [&](const Instruction &inst) {
                                    return usesLaneMask(globals.module, inst);
                                  })) {}

FailureOr<std::vector<Id>> Functions::sortCallees(const Instruction &entryPoint,
                                                  Id root) {
  const Module &module = globals.module;
  std::vector<Id> order;
  llvm::DenseMap<Id, bool> isFinished;
  SmallVector<std::pair<Id, SmallVector<const Instruction *>>> stack;
  auto visit = [&](Id id, const Instruction &call) -> LogicalResult {
    const Function *function = module.getFunction(id);
    if (!function || function->blocks.empty())
      return module.emitError(call)
             << "the function " << module.describe(id) << " has no body";
    if (auto [state, isNew] = isFinished.try_emplace(id, false); !isNew)
      return state->second ? success()
                           : module.emitError(call)
                                 << "the function " << module.describe(id)
                                 << " calls itself, which a shader cannot do";
    auto &calls =
        stack.emplace_back(id, SmallVector<const Instruction *>()).second;
    for (const Block &block : function->blocks)
      for (const Instruction *inst : block.instructions)
        if (inst->opcode == spv::OpFunctionCall)
          calls.push_back(inst);
    return success();
  };

  if (failed(visit(root, entryPoint)))
    return failure();
  while (!stack.empty()) {
    if (auto &[id, calls] = stack.back(); calls.empty()) {
      isFinished[id] = true;
      order.push_back(stack.pop_back_val().first);
    } else if (const Instruction *call = calls.pop_back_val();
               failed(visit(call->ids[0], *call))) {
      return failure();
    }
  }
  return order;
}

FailureOr<func::FuncOp> Functions::importEntry(const Instruction &entryPoint) {
  Id root = entryPoint.ids[0];
  FailureOr<std::vector<Id>> order = sortCallees(entryPoint, root);
  if (failed(order))
    return failure();
  SmallVector<const Instruction *> privates;
  for (Id id : *order) {
    auto [imported, isNew] = functions.try_emplace(id);
    if (isNew && failed(BodyImporter(*this, imported->second)
                            .importFunction(*globals.module.getFunction(id))))
      return failure();
    privates.append(imported->second.privates);
  }

  func::FuncOp function = functions[root].op;
  if (privates.empty())
    return function;
  Imported entry;
  if (failed(
          BodyImporter(*this, entry).emitEntry(entryPoint, function, privates)))
    return failure();
  return entry.op;
}
