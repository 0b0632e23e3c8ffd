//===- CoralOps.cpp - Verifiers and attributes ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Coral.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace coral::ir {

Space getSpace(Value pointer) {
  return cast<PointerType>(pointer.getType()).getSpace();
}

unsigned getStoreSize(Type type) {
  if (isa<PointerType>(type))
    return 8;
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

//===----------------------------------------------------------------------===//
// Policies
//===----------------------------------------------------------------------===//

static constexpr StringLiteral fmaAttrName = "coral.fma";
static constexpr StringLiteral nativeF64AttrName = "coral.native_f64";

void setFmaPolicy(Operation *op, FmaPolicy policy) {
  op->setDiscardableAttr(
      fmaAttrName,
      StringAttr::get(op->getContext(), stringifyFmaPolicy(policy)));
}

std::optional<FmaPolicy> getFmaPolicy(Operation *op) {
  auto name = dyn_cast_or_null<StringAttr>(op->getDiscardableAttr(fmaAttrName));
  return name ? symbolizeFmaPolicy(name) : std::nullopt;
}

void setNativeF64(Operation *op) {
  op->setDiscardableAttr(nativeF64AttrName, UnitAttr::get(op->getContext()));
}

bool hasNativeF64(Operation *op) {
  return op->getDiscardableAttr(nativeF64AttrName) != nullptr;
}

LogicalResult CoralDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute attribute) {
  if (attribute.getName() == nativeF64AttrName ||
      attribute.getName() == flatAttrName)
    return success();
  if (attribute.getName() != fmaAttrName)
    return op->emitOpError("has the unknown attribute ") << attribute.getName();
  if (!getFmaPolicy(op))
    return op->emitOpError("expects coral.fma to be \"auto\", \"fused\" or "
                           "\"separate\", but got ")
           << attribute.getValue();
  return success();
}

//===----------------------------------------------------------------------===//
// Module scope
//===----------------------------------------------------------------------===//

LogicalResult KernelOp::verify() {
  ArrayRef<int32_t> size = getWorkgroupSize();
  if (size.size() != 3 || *llvm::min_element(size) < 1)
    return emitOpError("expects three positive workgroup sizes");
  return success();
}

LogicalResult KernelOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto function =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, getFunctionAttr());
  if (!function || function.isExternal() || function.getNumArguments() ||
      function.getNumResults())
    return emitOpError("expects ")
           << getFunctionAttr()
           << " to be a defined function without arguments or results";
  return success();
}

LogicalResult BindingOp::verify() {
  if (!llvm::is_contained({Space::Storage, Space::Uniform, Space::PushConstant},
                          getSpace()))
    return emitOpError("cannot lie in the space ")
           << stringifySpace(getSpace());
  if (getWritable() && getSpace() != Space::Storage)
    return emitOpError("can only be writable in the space storage");
  return success();
}

static LogicalResult verifyAlignment(Operation *op, uint32_t alignment) {
  if (!llvm::isPowerOf2_32(alignment))
    return op->emitOpError("expects a power of two as alignment, but got ")
           << alignment;
  return success();
}

LogicalResult GlobalOp::verify() {
  if (getSpace() != Space::Workgroup && getSpace() != Space::Private)
    return emitOpError("cannot lie in the space ")
           << stringifySpace(getSpace());
  if (getZeroed() && getSpace() != Space::Workgroup)
    return emitOpError("can only be zeroed in the space workgroup");
  return verifyAlignment(*this, getAlignment());
}

//===----------------------------------------------------------------------===//
// Pointers and accesses
//===----------------------------------------------------------------------===//

static LogicalResult verifyPointsInto(Operation *op, Value pointer,
                                      Space space) {
  if (getSpace(pointer) != space)
    return op->emitOpError("expects a pointer into ")
           << stringifySpace(space) << ", but got " << pointer.getType();
  return success();
}

LogicalResult AddressOfOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Operation *target = symbols.lookupNearestSymbolFrom(*this, getVariableAttr());
  if (auto binding = dyn_cast_or_null<BindingOp>(target))
    return verifyPointsInto(*this, getResult(), binding.getSpace());
  if (auto global = dyn_cast_or_null<GlobalOp>(target))
    return verifyPointsInto(*this, getResult(), global.getSpace());
  if (isa_and_nonnull<TableOp>(target))
    return verifyPointsInto(*this, getResult(), Space::Constant);
  return emitOpError("expects ")
         << getVariableAttr() << " to be a binding, a global or a table";
}

LogicalResult VariableOp::verify() {
  if (failed(verifyPointsInto(*this, getResult(), Space::Function)))
    return failure();
  return verifyAlignment(*this, getAlignment());
}

LogicalResult ArrayLengthOp::verify() {
  Space space = getSpace(getArray());
  if (space != Space::Storage && space != Space::Uniform)
    return emitOpError("expects a pointer into storage or uniform, but got ")
           << getArray().getType();
  if (getStride() == 0)
    return emitOpError("expects a stride above zero");
  return success();
}

static LogicalResult verifyWritable(Operation *op, Value pointer) {
  Space space = getSpace(pointer);
  if (llvm::is_contained({Space::Uniform, Space::PushConstant, Space::Constant},
                         space))
    return op->emitOpError("cannot write to the space ")
           << stringifySpace(space);
  return success();
}

LogicalResult LoadOp::verify() {
  return verifyAlignment(*this, getAlignment().value_or(1));
}

LogicalResult StoreOp::verify() {
  if (failed(verifyWritable(*this, getPointer())))
    return failure();
  return verifyAlignment(*this, getAlignment().value_or(1));
}

LogicalResult CopyOp::verify() { return verifyWritable(*this, getTarget()); }

LogicalResult ZeroOp::verify() { return verifyWritable(*this, getTarget()); }

//===----------------------------------------------------------------------===//
// Atomics and subgroups
//===----------------------------------------------------------------------===//

static LogicalResult verifyShared(Operation *op, Value pointer) {
  if (!llvm::is_contained({Space::Workgroup, Space::Storage, Space::Physical},
                          getSpace(pointer)))
    return op->emitOpError("expects a pointer into workgroup, storage or "
                           "physical, but got ")
           << pointer.getType();
  return success();
}

static LogicalResult verifyCombiner(Operation *op, Combiner combiner, Type type,
                                    ArrayRef<Combiner> unsupported) {
  bool isFloat = isa<FloatType>(type);
  bool needsFloat = combiner == Combiner::FMin || combiner == Combiner::FMax;
  bool takesBoth = llvm::is_contained(
      {Combiner::Add, Combiner::Sub, Combiner::Mul, Combiner::Exchange},
      combiner);
  if (llvm::is_contained(unsupported, combiner) ||
      (!takesBoth && isFloat != needsFloat))
    return op->emitOpError("cannot apply ")
           << stringifyCombiner(combiner) << " to " << type;
  return success();
}

LogicalResult AtomicLoadOp::verify() {
  return verifyShared(*this, getPointer());
}

LogicalResult AtomicStoreOp::verify() {
  return verifyShared(*this, getPointer());
}

LogicalResult AtomicCasOp::verify() {
  return verifyShared(*this, getPointer());
}

LogicalResult AtomicRmwOp::verify() {
  if (failed(verifyShared(*this, getPointer())))
    return failure();
  return verifyCombiner(*this, getCombiner(), getType(), {Combiner::Mul});
}

LogicalResult SubgroupReduceOp::verify() {
  if (!llvm::isPowerOf2_32(getCluster()) || getCluster() > subgroupSize)
    return emitOpError("expects a power of two up to 32 as cluster, but got ")
           << getCluster();
  return verifyCombiner(*this, getCombiner(), getType(),
                        {Combiner::Sub, Combiner::Exchange});
}

LogicalResult DivergeOp::verify() {
  if (getToken().use_empty())
    return success();
  if (!getToken().hasOneUse() || !isa<ReconvergeOp>(*getToken().user_begin()))
    return emitOpError("expects one coral.reconverge as its only user");
  return success();
}

LogicalResult ReconvergeOp::verify() {
  if (!getToken().getDefiningOp<DivergeOp>())
    return emitOpError("expects the token of a coral.diverge");
  return success();
}

//===----------------------------------------------------------------------===//
// Mathematics
//===----------------------------------------------------------------------===//

static FunctionType getSignature(MathKind function, Type real) {
  Builder b(real.getContext());
  switch (function) {
  case MathKind::Pow:
  case MathKind::Atan2:
  case MathKind::Hypot:
  case MathKind::Fmod:
    return b.getFunctionType({real, real}, real);
  case MathKind::Ldexp:
    return b.getFunctionType({real, b.getI32Type()}, real);
  case MathKind::FrexpExp:
    return b.getFunctionType(real, b.getI32Type());
  default:
    return b.getFunctionType(real, real);
  }
}

void MathOp::build(OpBuilder &b, OperationState &state, MathKind function,
                   ValueRange arguments) {
  Type result = getSignature(function, arguments[0].getType()).getResult(0);
  build(b, state, result, function, arguments);
}

LogicalResult MathOp::verify() {
  if (getArguments().empty() || !isa<FloatType>(getOperand(0).getType()))
    return emitOpError("expects a float as its first argument");
  FunctionType wanted = getSignature(getFunction(), getOperand(0).getType());
  auto found = FunctionType::get(getContext(), getOperandTypes(), getType());
  if (found != wanted)
    return emitOpError("expects the type ") << wanted << ", but got " << found;
  return success();
}

} // namespace coral::ir
