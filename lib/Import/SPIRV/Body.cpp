//===- Body.cpp - The values and statements of a function -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Body.h"

#include "Debugging.h"
#include "Instructions.h"
#include "Limits.h"

using namespace coral;
using namespace coral::spirv;
namespace cf = mlir::cf;
namespace func = mlir::func;

void BodyImporter::createFunction(StringRef name, mlir::TypeRange inputs,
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

LogicalResult BodyImporter::charge(const Instruction &inst,
                                   uint64_t operations) {
  imported.inlinedSize += operations;
  shared.totalSize += operations;
  if (std::max(imported.inlinedSize, shared.totalSize) <= limits::operations)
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

/// The types of the arguments that carry a value.
void BodyImporter::appendTypes(SmallVector<mlir::Type> &types,
                               const DataType &type) {
  if (type.isLarge())
    return types.push_back(
        ir::PointerType::get(builder.getContext(), ir::Space::Function));
  type.forEachScalar([&](const DataType::Member &scalar) {
    types.push_back(scalar.type->scalar);
  });
}

FailureOr<const DataType *> BodyImporter::getType(const Instruction &inst) {
  static const DataType none;
  const DataType &type = inst.type ? globals.types.get(inst.type) : none;
  if (failed(checkValueType(module, inst, type)) ||
      failed(charge(inst, std::max<uint64_t>(getWeight(type), 1))))
    return failure();
  return &type;
}

const Object &BodyImporter::define(Id id, Object object) {
  if (object.type->kind == DataType::Pointer) {
    if (!object.access.type)
      object.access.type = &globals.types.getPointee(*object.type);
    object.access.isVolatile |=
        module.getDecoration(id, spv::DecorationVolatile) ||
        module.getDecoration(id, spv::DecorationCoherent);
  }
  return objects.try_emplace(id, std::move(object)).first->second;
}

const Object *BodyImporter::resolve(Id id, const Instruction &user) {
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

Object BodyImporter::takeArguments(const DataType &type,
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

LogicalResult BodyImporter::passArguments(Id id, const DataType &type,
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
// Statements
//===----------------------------------------------------------------------===//

LogicalResult BodyImporter::initialise(const Instruction &variable,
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

LogicalResult BodyImporter::importVariable(const Instruction &inst,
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

LogicalResult BodyImporter::importCall(const Instruction &inst,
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
  const ImportedFunction &target = shared.functions[inst.ids[0]];
  result.scalars = e.create<func::CallOp>(target.op, arguments).getResults();
  define(inst.result, std::move(result));
  imported.inlinedSize += target.inlinedSize;
  return charge(inst, 0);
}

static bool isPrecise(const Module &module, const Instruction &inst) {
  // glslang decorates only the operators that feed a `precise` value, and never
  // its calls of built-in functions. So any of those may be one.
  if (inst.opcode == spv::OpDot || inst.opcode == spv::OpExtInst ||
      inst.opcode == spv::OpOuterProduct)
    return module.usesDecoration(spv::DecorationNoContraction);
  return module.getDecoration(inst.result, spv::DecorationNoContraction)
      .has_value();
}

LogicalResult BodyImporter::importOperation(const Instruction &inst,
                                            const DataType &type) {
  // The table already holds what is stored.
  if (inst.opcode == spv::OpStore && globals.isTable(inst.ids[0]))
    return success();
  SmallVector<const Object *> args;
  uint64_t weight = 0;
  bool prints = isDebugPrintf(module, inst);
  for (Id id : ArrayRef(inst.ids).drop_front((inst.opcode == spv::OpExtInst) +
                                             prints)) {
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

  e.precise = isPrecise(module, inst);
  Site site{module, globals.types, inst, e, args, {&type}};
  if (failed(prints ? importDebugPrintf(site) : importInstruction(site)))
    return failure();
  if (inst.result)
    define(inst.result, std::move(site.result));
  return success();
}

LogicalResult BodyImporter::importStatement(const Instruction &inst) {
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

LogicalResult BodyImporter::importFunction(const Function &function) {
  const Instruction &header = *function.header;
  SmallVector<mlir::Type> inputs, results;
  for (const Instruction *parameter : function.parameters) {
    FailureOr<const DataType *> type = getType(*parameter);
    if (failed(type))
      return failure();
    appendTypes(inputs, **type);
  }
  FailureOr<const DataType *> type = getType(header);
  if (failed(type))
    return failure();
  returnType = *type;
  appendTypes(returnType->isLarge() ? inputs : results, *returnType);

  e.loc = module.getLocation(header);
  createFunction(module.getName(header.result), inputs, results);
  mlir::ValueRange arguments = imported.op.getArguments();
  for (const Instruction *parameter : function.parameters)
    define(parameter->result,
           takeArguments(globals.types.get(parameter->type), arguments));
  if (returnType->isLarge())
    returnMemory = arguments.front();

  return importBlocks(function);
}

LogicalResult BodyImporter::emitEntry(const Instruction &entryPoint,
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
