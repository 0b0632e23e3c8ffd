//===- ControlForms.cpp - Branches and calls ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"

using namespace llvm;

namespace coral::ptx {

CallShape CallShape::of(const Signature &signature, LLVMContext &context) {
  CallShape shape;
  SmallVector<Type *> parameters, results;
  Type *pointer = PointerType::getUnqual(context);
  for (const Variable &parameter : signature.parameters) {
    // An array without a size holds the arguments of a variadic function.
    if (parameter.isArray() && parameter.getBytes())
      shape.attributes = shape.attributes.addParamAttributes(
          context, parameters.size(),
          AttrBuilder(context)
              .addByValAttr(ArrayType::get(Type::getInt8Ty(context),
                                           parameter.getBytes()))
              .addAlignmentAttr(getAlignment(parameter)));
    parameters.push_back(
        parameter.isArray()
            ? pointer
            : Type::getIntNTy(context, parameter.getElementBits()));
  }
  for (const Variable &result : signature.results) {
    if (result.isArray())
      parameters.push_back(pointer);
    else
      results.push_back(Type::getIntNTy(context, result.getElementBits()));
  }
  shape.type = FunctionType::get(results.empty() ? Type::getVoidTy(context)
                                 : results.size() == 1
                                     ? results[0]
                                     : StructType::get(context, results),
                                 parameters, false);
  return shape;
}

namespace {

class Call {
public:
  explicit Call(Emitter &e) : e(e) {}

  void emit();

private:
  /// Sets `callee` and `shape` from the operands that are no lists.
  bool findCallee(ArrayRef<Operand> operands);
  bool takeShapeOf(const Operand &name);
  /// The `.param` variable that an operand names.
  std::optional<Binding> findParameter(const Operand &operand);
  Value *getArgument(const Operand &operand, unsigned index);
  void setResult(const Operand &operand, Value *value);

  Emitter &e;
  Value *callee = nullptr;
  CallShape shape;
};

} // namespace

bool Call::takeShapeOf(const Operand &name) {
  std::optional<Binding> binding = e.findName(name.name);
  auto *function = binding ? dyn_cast<Function>(binding->storage) : nullptr;
  if (!function || function->getCallingConv() == CallingConv::PTX_Kernel) {
    e.fail(name.location,
           "expected the name of a '.func', or a register and a prototype");
    return false;
  }
  shape = {function->getFunctionType(),
           function->getAttributes().removeFnAttributes(e.getContext())};
  return true;
}

bool Call::findCallee(ArrayRef<Operand> operands) {
  if (operands.size() == 1) {
    if (!takeShapeOf(operands[0]))
      return false;
    auto *function =
        cast<Function>(callee = e.findName(operands[0].name)->storage);
    e.requireDefinition(operands[0], *function);
    return true;
  }
  callee = e.readAddress(operands[0], Space::Generic);
  const Label *label = e.findLabel(operands[1]);
  if (label && label->prototype)
    shape = CallShape::of(*label->prototype, e.getContext());
  return label && (label->prototype || takeShapeOf(label->targets[0]));
}

std::optional<Binding> Call::findParameter(const Operand &operand) {
  std::optional<Binding> binding =
      operand.kind == Operand::Name ? e.findName(operand.name) : std::nullopt;
  return binding && binding->space == Space::Param ? binding : std::nullopt;
}

Value *Call::getArgument(const Operand &operand, unsigned index) {
  Type *type = shape.type->getParamType(index);
  std::optional<Binding> parameter = findParameter(operand);
  bool isArray = parameter && !parameter->type;
  if (isArray && type == e.getPtrTy())
    return parameter->storage;
  unsigned bits = type->isPointerTy() ? 64 : type->getScalarSizeInBits();
  if (isArray || shape.attributes.getParamByValType(index) || !bits ||
      type->isVectorTy() || (parameter && parameter->type != e.getIntNTy(bits)))
    return e.fail(operand.location,
                  "this argument does not match the function's parameter",
                  type);
  Value *value = parameter
                     ? e.CreateLoad(parameter->type, parameter->storage)
                     : e.read(operand, bits == 1 ? *DataType::find("pred")
                                                 : DataType::ofBits(bits));
  return type->isPointerTy()
             ? e.toPointer(value, type->getPointerAddressSpace())
             : e.CreateBitCast(value, type);
}

void Call::setResult(const Operand &operand, Value *value) {
  if (value->getType()->isPointerTy())
    value = e.toAddress(value, 64);
  std::optional<Binding> parameter = findParameter(operand);
  if (value->getType()->isAggregateType() ||
      (parameter && parameter->type != e.toBits(value)->getType()))
    e.fail(operand.location, "this does not match the function's result");
  else if (parameter)
    e.CreateStore(e.toBits(value), parameter->storage);
  else
    e.write(operand, value);
}

void Call::emit() {
  // (results), callee, (arguments), prototype
  SmallVector<Operand, 2> names;
  SmallVector<const Operand *> arguments, results, arrayResults;
  for (const Operand &operand : e.getOperands()) {
    if (operand.kind != Operand::List)
      names.push_back(operand);
    for (const Operand &element : operand.elements) {
      std::optional<Binding> parameter = findParameter(element);
      (!names.empty()                  ? arguments
       : parameter && !parameter->type ? arrayResults
                                       : results)
          .push_back(&element);
    }
  }
  if (names.empty() || names.size() > 2) {
    e.fail("needs one function");
    return;
  }
  if (!findCallee(names))
    return;
  arguments.append(arrayResults);
  Type *returned = shape.type->getReturnType();
  size_t resultCount = returned->isStructTy() ? returned->getStructNumElements()
                                              : !returned->isVoidTy();
  if (arguments.size() != shape.type->getNumParams() ||
      results.size() != resultCount) {
    e.fail("has other arguments or results than the function");
    return;
  }

  SmallVector<Value *> values;
  for (auto [index, argument] : enumerate(arguments))
    values.push_back(getArgument(*argument, index));
  CallInst *call = e.CreateCall(shape.type, callee, values);
  call->setAttributes(shape.attributes);
  call->setConvergent();
  for (auto [index, result] : enumerate(results))
    setResult(*result, returned->isStructTy()
                           ? e.CreateExtractValue(call, index)
                           : call);
}

static Value *branchByIndex(Emitter &e, Values x) {
  const Label *list = e.findLabel(e.getOperands()[1]);
  if (!list || list->targets.empty())
    return e.fail("needs a '.branchtargets' list");
  SmallVector<BasicBlock *> blocks;
  for (const Operand &target : list->targets)
    if (!e.findLabel(target, &blocks.emplace_back()))
      return nullptr;
  SwitchInst *choice = e.CreateSwitch(x[0], blocks.pop_back_val());
  for (auto [index, block] : enumerate(blocks))
    choice->addCase(e.getInt32(index), block);
  e.startUnreachedBlock();
  return nullptr;
}

static Value *leave(Emitter &e, Values) {
  StringRef opcode = e.getOpcode();
  if (opcode == "ret" || (opcode == "exit" && e.isKernel())) {
    e.emitReturn();
  } else {
    e.CreateIntrinsic(opcode == "exit" ? Intrinsic::ID(Intrinsic::nvvm_exit)
                                       : Intrinsic::trap,
                      {});
    e.CreateUnreachable();
  }
  e.startUnreachedBlock();
  return nullptr;
}

ArrayRef<Form> getControlForms() {
  // clang-format off
  static const Form forms[] = {
      // A guarded branch is one instruction, so it sees the guard itself.
      {"bra ?uni", "*", [](Emitter &e, Values) -> Value * {
         e.branch(e.getOperands()[0]);
         return nullptr; }},
      {"brx idx ?uni", "u*", branchByIndex, Form::Effect},
      {"call ?uni", "*?***", [](Emitter &e, Values) -> Value * {
         Call(e).emit();
         return nullptr; }, Form::Effect},
      {"ret ?uni", "", leave, Form::Effect},
      {"exit|trap|brkpt", "", leave, Form::Effect},
  };
  // clang-format on
  return forms;
}

} // namespace coral::ptx
