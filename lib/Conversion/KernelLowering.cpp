//===- KernelLowering.cpp - The walk, and control flow --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelLowering.h"

#include "DebugCalls.h"
#include "coral/Debug/Calls.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

KernelLowering::KernelLowering(ModuleLowering &module, FlatFunction flat,
                               const KernelInterface &interface)
    : module(module), flat(flat), interface(interface),
      workgroupSize(getWorkgroupSize(flat.kernel)),
      kernel(module.createKernel(flat, interface)), b(kernel.getContext()),
      loc(kernel.getLoc()) {}

static bool isSupported(Type type) {
  return isa<PointerType, Float16Type, Float32Type, Float64Type>(type) ||
         (type.isSignlessInteger() &&
          llvm::is_contained({1, 8, 16, 32, 64}, type.getIntOrFloatBitWidth()));
}

static LogicalResult checkTypes(ValueRange values) {
  for (Value value : values) {
    if (!isSupported(value.getType()))
      return emitError(value.getLoc(), "expects scalars, but got ")
             << value.getType();
    // Such a pointer's address space depends on its variable.
    if (isa<PointerType>(value.getType()) &&
        !isa_and_nonnull<AddressOfOp, OffsetOp, IndexOp>(
            value.getDefiningOp()) &&
        llvm::is_contained(
            {Space::Uniform, Space::PushConstant, Space::Constant},
            getSpace(value)))
      return emitError(value.getLoc(), "a pointer into ")
             << stringifySpace(getSpace(value))
             << " memory cannot be chosen at run time";
  }
  return success();
}

Type KernelLowering::convertType(Type type) {
  auto pointer = dyn_cast<PointerType>(type);
  if (!pointer)
    return type;
  Space space = pointer.getSpace();
  return LLVM::LLVMPointerType::get(b.getContext(),
                                    space == Space::Function    ? Local
                                    : space == Space::Workgroup ? Shared
                                                                : Global);
}

/// A line of another file than the kernel's needs a scope that names that file.
Location KernelLowering::convertLocation(Location source) {
  auto place = source->findInstanceOf<FileLineColLoc>();
  if (!place)
    return b.getUnknownLoc();
  auto subprogram = cast<LLVM::DISubprogramAttr>(
      cast<FusedLoc>(kernel.getLoc()).getMetadata());
  if (subprogram.getFile().getName() == place.getFilename())
    return place;
  auto file =
      LLVM::DIFileAttr::get(b.getContext(), place.getFilename().getValue(), "");
  return b.getFusedLoc({place},
                       LLVM::DILexicalBlockFileAttr::get(subprogram, file, 0));
}

SmallVector<Value> KernelLowering::get(ValueRange sources) const {
  return llvm::map_to_vector(sources, [&](Value value) { return get(value); });
}

Value KernelLowering::constant(TypedAttr value) {
  Value &result = constants[value];
  if (!result) {
    auto top = OpBuilder::atBlockBegin(&kernel.front());
    result = LLVM::ConstantOp::create(top, b.getUnknownLoc(), value.getType(),
                                      value);
  }
  return result;
}

Value KernelLowering::constant(Type type, int64_t value) {
  return constant(b.getIntegerAttr(
      type, APInt(64, value).trunc(type.getIntOrFloatBitWidth())));
}

Value KernelLowering::callIntrinsic(StringRef name, Type result,
                                    ValueRange arguments) {
  if (result)
    return emit<LLVM::CallIntrinsicOp>(result, b.getStringAttr(name), arguments)
        .getResults();
  emit<LLVM::CallIntrinsicOp>(b.getStringAttr(name), arguments);
  return nullptr;
}

const Uniformity &KernelLowering::getUniformity(Uniformity::Mode mode) {
  return uniformities.try_emplace(mode, flat.function, module.symbols, mode)
      .first->second;
}

bool KernelLowering::lowerControlFlow(Operation *op) {
  if (isa<func::ReturnOp, ExitOp>(op)) {
    emit<LLVM::ReturnOp>(ValueRange());
  } else if (auto jump = dyn_cast<cf::BranchOp>(op)) {
    emit<LLVM::BrOp>(get(jump.getDestOperands()), blocks[jump.getDest()]);
  } else if (auto branch = dyn_cast<cf::CondBranchOp>(op)) {
    emit<LLVM::CondBrOp>(
        get(branch.getCondition()), blocks[branch.getTrueDest()],
        get(branch.getTrueDestOperands()), blocks[branch.getFalseDest()],
        get(branch.getFalseDestOperands()));
  } else if (auto table = dyn_cast<cf::SwitchOp>(op)) {
    SmallVector<Block *> targets;
    SmallVector<SmallVector<Value>> operands;
    for (auto [i, target] : llvm::enumerate(table.getCaseDestinations())) {
      targets.push_back(blocks[target]);
      operands.push_back(get(table.getCaseOperands(i)));
    }
    emit<LLVM::SwitchOp>(
        get(table.getFlag()), blocks[table.getDefaultDestination()],
        get(table.getDefaultOperands()), table.getCaseValuesAttr(), targets,
        SmallVector<ValueRange>(operands.begin(), operands.end()));
  } else {
    return false;
  }
  return true;
}

bool KernelLowering::lowerCall(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call || call.getNumResults() > 1 ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<PointerType>) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<PointerType>))
    return false;
  if (call.getCallee().starts_with(debug::callPrefix)) {
    if (Value result =
            lowerDebugCall(b, loc, call, get(op->getOperands())).getResult())
      values[call.getResult(0)] = result;
    return true;
  }
  if (!call.getCallee().starts_with("__coral_") || call.getNumResults() != 1)
    return false;
  auto callee = module.symbols.lookup<func::FuncOp>(call.getCallee());
  values[call.getResult(0)] =
      emit<LLVM::CallOp>(module.getDeclaration(callee), get(op->getOperands()))
          .getResult();
  return true;
}

LogicalResult KernelLowering::lower(Operation *op) {
  if (failed(checkTypes(op->getResults())) || failed(checkPointers(op)))
    return failure();
  loc = convertLocation(op->getLoc());
  if (lowerPointer(op) || lowerAccess(op) || lowerArithmetic(op) ||
      lowerControlFlow(op) || lowerExecution(op) || lowerAtomic(op) ||
      lowerCall(op))
    return success();
  if (auto call = dyn_cast<func::CallOp>(op))
    return emitError(op->getLoc())
           << "the function '" << call.getCallee() << "' has no body";
  return op->emitOpError("is not supported; docs/dialect.md lists what is");
}

LogicalResult KernelLowering::createBlocks() {
  // An entry block of its own takes what is computed once for all the rest.
  Block *entry = kernel.addEntryBlock(b);
  for (Block *source : getBlockOrder(flat.function.getBody())) {
    if (failed(checkTypes(source->getArguments())))
      return failure();
    Block *block = blocks[source] =
        b.createBlock(&kernel.getBody(), kernel.end());
    for (BlockArgument argument : source->getArguments())
      values[argument] = block->addArgument(convertType(argument.getType()),
                                            b.getUnknownLoc());
  }
  b.setInsertionPointToEnd(entry);
  LLVM::BrOp::create(b, b.getUnknownLoc(), blocks[&flat.function.front()]);
  return success();
}

LogicalResult KernelLowering::run() {
  if (failed(createBlocks()))
    return failure();
  for (Block *block : getBlockOrder(flat.function.getBody())) {
    b.setInsertionPointToEnd(blocks[block]);
    for (Operation &op : *block)
      if (failed(lower(&op)))
        return failure();
  }
  Block *entry = &kernel.front(), *first = entry->getNextNode();
  entry->back().erase();
  entry->getOperations().splice(entry->end(), first->getOperations());
  first->erase();
  return success();
}

} // namespace coral::conversion
