//===- Constants.cpp - Constants and specialisation -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An OpSpecConstantOp is imported like the instruction that it names and then
// folded, so it cannot come to mean anything else.
//
//===----------------------------------------------------------------------===//

#include "Constants.h"

#include "Instructions.h"
#include "Limits.h"

#include "llvm/Support/Error.h"

using namespace coral;
using namespace coral::spirv;
using llvm::APFloat;
using llvm::APInt;
using mlir::Attribute;
using mlir::FloatAttr;
using mlir::IntegerAttr;
using mlir::TypedAttr;
namespace arith = mlir::arith;

static APInt getBits(TypedAttr value) {
  if (auto real = dyn_cast<FloatAttr>(value))
    return real.getValue().bitcastToAPInt();
  return cast<IntegerAttr>(value).getValue();
}

static TypedAttr fromBits(mlir::Type type, uint64_t word) {
  APInt bits = APInt(64, word).trunc(type.getIntOrFloatBitWidth());
  if (auto real = dyn_cast<mlir::FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

std::vector<int8_t> Constant::getBytes() const {
  std::vector<int8_t> bytes(type->size);
  if (isNull())
    return bytes;
  type->forEachScalar([&](const DataType::Member &scalar) {
    uint64_t bits = getBits(scalars[scalar.firstScalar]).getZExtValue();
    for (unsigned i = 0; i < scalar.type->size; ++i)
      bytes[scalar.offset + i] = int8_t(bits >> 8 * i);
  });
  return bytes;
}

Scalars spirv::materialize(Emitter &e, const Constant &constant) {
  Scalars scalars;
  constant.type->forEachScalar([&](const DataType::Member &scalar) {
    scalars.push_back(constant.isNull()
                          ? e.zero(scalar.type->scalar)
                          : e.create<arith::ConstantOp>(
                                constant.scalars[scalar.firstScalar]));
  });
  return scalars;
}

Constants::Constants(const Module &module, TypeTable &types,
                     mlir::ModuleOp output, const ImportOptions &options)
    : module(module), types(types), output(output),
      overrides(options.overrides), isOverrideUsed(overrides.size()) {
  for (const Instruction *inst : module.getPreamble())
    if (auto id = module.getDecoration(inst->result, spv::DecorationSpecId))
      namedIds.insert({module.getName(inst->result), *id});
}

bool Constants::isDeclaration(const Instruction &inst) {
  // Module::normalise leaves OpAll and OpAny among the constants.
  return llvm::is_contained({spv::OpUndef, spv::OpAll, spv::OpAny},
                            inst.opcode) ||
         (inst.opcode >= spv::OpConstantTrue &&
          inst.opcode <= spv::OpSpecConstantOp);
}

const Constant *Constants::find(Id id) const {
  auto found = constants.find(id);
  return found == constants.end() ? nullptr : &found->second;
}

int64_t Constants::getInteger(Id id, unsigned component) const {
  const Constant *constant = find(id);
  if (!constant || component >= constant->scalars.size() ||
      !constant->type->leaf || constant->type->leaf->kind != DataType::Int)
    return 0;
  APInt value = getBits(constant->scalars[component]);
  return constant->type->leaf->isSigned ? value.getSExtValue()
                                        : int64_t(value.getZExtValue());
}

LogicalResult Constants::declare(const Instruction &inst) {
  Constant constant{&types.get(inst.type)};
  const DataType &type = *constant.type;
  if (type.refusal)
    return success();

  std::optional<uint64_t> literal;
  switch (inst.opcode) {
  case spv::OpConstantTrue:
  case spv::OpSpecConstantTrue:
    literal = 1;
    break;
  case spv::OpConstantFalse:
  case spv::OpSpecConstantFalse:
    literal = 0;
    break;
  case spv::OpConstant:
  case spv::OpSpecConstant:
    literal = inst.operands.front() | uint64_t(inst.operands.back()) << 32;
    break;
  case spv::OpConstantNull:
  case spv::OpUndef:
    break;
  default:
    if (failed(evaluate(inst, constant)))
      return failure();
  }
  if (literal) {
    if (!type.isScalar() || !type.isNumeric())
      return module.emitError(inst) << "a literal must have a scalar type";
    if (failed(specialise(inst, constant.scalars.emplace_back(
                                    fromBits(type.scalar, *literal)))))
      return failure();
  }
  constants.emplace(inst.result, std::move(constant));
  return success();
}

//===----------------------------------------------------------------------===//
// Evaluation
//===----------------------------------------------------------------------===//

/// Upstream folds these only where nothing is rounded.
static Attribute foldRounding(mlir::Operation &op,
                              ArrayRef<Attribute> operands) {
  if (!isa<arith::TruncFOp, arith::ExtFOp>(op))
    return {};
  auto type = cast<mlir::FloatType>(op.getResult(0).getType());
  APFloat value = cast<FloatAttr>(operands[0]).getValue();
  bool losesInfo;
  value.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return FloatAttr::get(type, value);
}

/// Finds the value of every operation in a block.
static LogicalResult foldAll(mlir::Block &block,
                             llvm::DenseMap<Value, Attribute> &known) {
  for (mlir::Operation &op : block) {
    auto operands = llvm::map_to_vector(
        op.getOperands(), [&](Value operand) { return known.lookup(operand); });
    SmallVector<mlir::OpFoldResult> folded;
    if (Attribute rounded = foldRounding(op, operands))
      folded.push_back(rounded);
    else if (failed(op.fold(operands, folded)) || folded.empty())
      return failure();
    for (auto [result, value] : llvm::zip(op.getResults(), folded)) {
      Attribute attribute = isa<Value>(value) ? known.lookup(cast<Value>(value))
                                              : cast<Attribute>(value);
      if (!llvm::isa_and_present<IntegerAttr, FloatAttr>(attribute))
        return failure();
      known[result] = attribute;
    }
  }
  return success();
}

LogicalResult Constants::evaluate(const Instruction &declaration,
                                  Constant &result) {
  Instruction inst = declaration;
  if (inst.opcode == spv::OpSpecConstantOp)
    inst.opcode = spv::Op(inst.operands.consume_front());

  mlir::Block scratch;
  auto builder = mlir::OpBuilder(output.getContext());
  builder.setInsertionPointToEnd(&scratch);
  Emitter e(builder, module.origin);
  std::deque<Object> objects;
  SmallVector<const Object *> args;
  for (Id id : inst.ids) {
    const Constant *operand = find(id);
    if (!operand)
      return module.emitError(declaration)
             << module.describe(id) << " is not a constant";
    totalScalars += operand->type->scalarCount;
    if (totalScalars > limits::constantScalars)
      return module.emitError(declaration)
             << "the constants hold more than " << limits::constantScalars
             << " scalars, which is the limit";
    args.push_back(
        &objects.emplace_back(Object{operand->type, materialize(e, *operand)}));
  }

  Site site{module, types, inst, e, args, {result.type}, /*isConstant=*/true};
  if (failed(importInstruction(site)))
    return failure();
  llvm::DenseMap<Value, Attribute> known;
  if (failed(foldAll(scratch, known)))
    return module.emitError(declaration)
           << "cannot evaluate " << inst.getOpcodeName() << " in a constant";
  for (Value scalar : site.result.scalars)
    result.scalars.push_back(cast<TypedAttr>(known.lookup(scalar)));
  return success();
}

//===----------------------------------------------------------------------===//
// Overrides
//===----------------------------------------------------------------------===//

static TypedAttr parseInteger(StringRef text, const DataType &type) {
  bool isNegative = text.consume_front("-");
  if (!isNegative)
    text.consume_front("+");
  text.consume_back_insensitive("u");
  bool isHex = text.consume_front_insensitive("0x");
  uint64_t size;
  if (text.getAsInteger(isHex ? 16 : 10, size))
    return {};
  // Hexadecimal spells out the bits, as in GLSL.
  unsigned width = 8 * type.size;
  uint64_t most =
      type.isSigned && !isHex ? llvm::maxIntN(width) : llvm::maxUIntN(width);
  if (isNegative)
    most = type.isSigned ? uint64_t(1) << (width - 1) : 0;
  return size > most ? TypedAttr()
                     : fromBits(type.scalar, isNegative ? -size : size);
}

static TypedAttr parseFloat(StringRef text, const DataType &type) {
  APFloat value(cast<mlir::FloatType>(type.scalar).getFloatSemantics());
  auto status = value.convertFromString(text, APFloat::rmNearestTiesToEven);
  if (llvm::errorToBool(status.takeError()) || *status & APFloat::opOverflow)
    return {};
  return FloatAttr::get(type.scalar, value);
}

static TypedAttr parseValue(StringRef text, const DataType &type) {
  if (type.kind == DataType::Int)
    return parseInteger(text, type);
  if (type.kind == DataType::Float)
    return parseFloat(text, type);
  if (!llvm::is_contained({"true", "false", "1", "0"}, text))
    return {};
  return fromBits(type.scalar, text == "true" || text == "1");
}

static std::string printValue(TypedAttr value, const DataType &type) {
  if (type.kind == DataType::Bool)
    return getBits(value).isZero() ? "false" : "true";
  if (type.kind == DataType::Int)
    return llvm::toString(getBits(value), 10, type.isSigned);
  llvm::SmallString<32> text;
  cast<FloatAttr>(value).getValue().toString(text);
  return text.str().str();
}

LogicalResult Constants::specialise(const Instruction &inst, TypedAttr &value) {
  auto specId = module.getDecoration(inst.result, spv::DecorationSpecId);
  if (!specId)
    return success();
  const DataType &type = types.get(inst.type);
  std::string number = std::to_string(*specId);
  StringRef name = module.getName(inst.result);
  bool isGiven = false;
  for (auto [index, given] : llvm::enumerate(overrides)) {
    if (given.first != number &&
        (given.first.empty() || !namedIds.contains({given.first, *specId})))
      continue;
    isGiven = true;
    isOverrideUsed[index] = true;
    value = parseValue(given.second, type);
    if (!value)
      return mlir::emitError(module.origin)
             << "the specialisation constant '" << given.first
             << "' has the type " << type.getScalarName()
             << ", which cannot hold '" << given.second << "'";
  }
  std::string text = printValue(value, type);
  const std::string &first = defaults.try_emplace(*specId, text).first->second;
  if (!isGiven && text != first)
    mlir::emitWarning(module.origin)
        << "specialisation constants with the id " << number
        << " have the defaults " << first << " and " << text
        << ", and each keeps its own; '--override " << number
        << "=VALUE' sets both";
  specialisable.push_back(name.empty() ? number
                                       : (name + " (" + number + ")").str());
  auto builder = mlir::OpBuilder::atBlockEnd(output.getBody());
  ir::OverrideOp::create(builder, module.origin, name.empty() ? number : name,
                         text);
  return success();
}

LogicalResult Constants::checkOverrides() const {
  for (auto [given, isUsed] : llvm::zip(overrides, isOverrideUsed))
    if (!isUsed)
      return mlir::emitError(module.origin)
             << "no specialisation constant has the name or id '" << given.first
             << "'; the shader has "
             << (specialisable.empty() ? "none"
                                       : llvm::join(specialisable, ", "));
  return success();
}
