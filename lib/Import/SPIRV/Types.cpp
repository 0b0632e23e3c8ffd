//===- Types.cpp - SPIR-V's types, with their layouts ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Types.h"

#include "Limits.h"

using namespace coral;
using namespace coral::spirv;
using llvm::Twine;

constexpr StringRef noTextures =
    "textures and images are not supported; use a buffer";

std::string DataType::getScalarName() const {
  if (kind == Bool)
    return "bool";
  return (kind == Float ? "f"
          : isSigned    ? "i"
                        : "u") +
         std::to_string(8 * size);
}

DataType::Member DataType::getPart(uint32_t index) const {
  if (kind == Struct)
    return members[index];
  return {element, index * stride, index * element->scalarCount};
}

static void
visitScalars(DataType::Member whole,
             llvm::function_ref<void(const DataType::Member &)> visit) {
  if (whole.type->isScalar())
    return visit(whole);
  if (whole.type->scalarCount == 0)
    return;
  for (uint32_t i = 0, end = whole.type->getNumParts(); i < end; ++i) {
    DataType::Member part = whole.type->getPart(i);
    part.offset += whole.offset;
    part.firstScalar += whole.firstScalar;
    part.isVolatile |= whole.isVolatile;
    visitScalars(part, visit);
  }
}

void DataType::forEachScalar(
    llvm::function_ref<void(const Member &)> visit) const {
  visitScalars({this, 0, 0}, visit);
}

//===----------------------------------------------------------------------===//
// Declarations and natural layouts
//===----------------------------------------------------------------------===//

bool TypeTable::isDeclaration(const Instruction &inst) {
  return StringRef(inst.getOpcodeName()).starts_with("OpType");
}

void TypeTable::declare(const Instruction &inst, uint64_t length) {
  const Instruction *definition = &inst;
  if (inst.opcode == spv::OpTypeForwardPointer)
    definition = module.getDefinition(inst.operands[0]);
  if (!definition || natural.contains(definition->result) ||
      (definition != &inst && definition->opcode != spv::OpTypePointer))
    return;
  DataType type = build(*definition, length);
  type.id = definition->result;
  const DataType &finished = finish(std::move(type));
  natural[finished.id] = &finished;
}

const DataType &TypeTable::get(Id id) {
  if (const DataType *type = natural.lookup(id))
    return *type;
  return finish(refuse(module.describe(id) + " is not a type"));
}

DataType TypeTable::refuse(const Twine &why) {
  return {.refusal = &refusals.emplace_back(why.str())};
}

DataType TypeTable::build(const Instruction &inst, uint64_t length) {
  ArrayRef<uint32_t> operands = inst.operands;
  switch (inst.opcode) {
  case spv::OpTypeVoid:
  case spv::OpTypeFunction:
    return {};
  case spv::OpTypeBool:
  case spv::OpTypeInt:
  case spv::OpTypeFloat:
    return buildScalar(inst);
  case spv::OpTypePointer:
    return buildPointer(inst);
  case spv::OpTypeVector:
    return buildSequence(DataType::Vector, operands[0], operands[1]);
  case spv::OpTypeMatrix:
    return buildSequence(DataType::Matrix, operands[0], operands[1]);
  case spv::OpTypeArray:
    if (length == 0 || length > UINT32_MAX)
      return refuse("an array cannot have " + Twine(int64_t(length)) +
                    " elements; its length is " + module.describe(operands[1]));
    return buildSequence(DataType::Array, operands[0], length);
  case spv::OpTypeRuntimeArray:
    return buildSequence(DataType::RuntimeArray, operands[0], 0);
  case spv::OpTypeStruct:
    return buildStruct(inst);
  case spv::OpTypeImage:
  case spv::OpTypeSampledImage:
    return refuse(noTextures);
  case spv::OpTypeSampler:
    return refuse("samplers are not supported; use a buffer");
  case spv::OpTypeRayQueryKHR:
  case spv::OpTypeAccelerationStructureKHR:
    return refuse("ray queries are not supported");
  default:
    return refuse("the type " + inst.getOpcodeName() + " is not supported");
  }
}

DataType TypeTable::buildScalar(const Instruction &inst) {
  mlir::Builder b(&context);
  if (inst.opcode == spv::OpTypeBool)
    return {.kind = DataType::Bool, .scalar = b.getI1Type()};
  uint32_t width = inst.operands[0];
  if (inst.opcode == spv::OpTypeInt &&
      llvm::is_contained({8u, 16u, 32u, 64u}, width))
    return {.kind = DataType::Int,
            .scalar = b.getIntegerType(width),
            .isSigned = inst.operands[1] != 0};
  for (mlir::FloatType real : {b.getF16Type(), b.getF32Type(), b.getF64Type()})
    if (inst.opcode == spv::OpTypeFloat && real.getWidth() == width)
      return {.kind = DataType::Float, .scalar = real};
  return refuse("numbers of " + Twine(width) + " bits are not supported");
}

static std::optional<ir::Space> getSpaceOfClass(spv::StorageClass storage) {
  switch (storage) {
  case spv::StorageClassFunction:
  // Each function has its own copy of the built-in values.
  case spv::StorageClassInput:
    return ir::Space::Function;
  case spv::StorageClassPrivate:
    return ir::Space::Private;
  case spv::StorageClassWorkgroup:
    return ir::Space::Workgroup;
  case spv::StorageClassStorageBuffer:
    return ir::Space::Storage;
  case spv::StorageClassUniform:
    return ir::Space::Uniform;
  case spv::StorageClassPushConstant:
    return ir::Space::PushConstant;
  default:
    return std::nullopt;
  }
}

DataType TypeTable::buildPointer(const Instruction &inst) {
  DataType type{.kind = DataType::Pointer,
                .storage = spv::StorageClass(inst.operands[0]),
                .pointee = inst.operands[1]};
  if (type.storage == spv::StorageClassPhysicalStorageBuffer) {
    type.scalar = mlir::IntegerType::get(&context, 64);
    return type;
  }
  if (const DataType *pointee = natural.lookup(type.pointee);
      pointee && pointee->refusal)
    return {.refusal = pointee->refusal};
  if (type.storage == spv::StorageClassImage)
    return refuse(noTextures);
  std::optional<ir::Space> space = getSpaceOfClass(type.storage);
  if (!space)
    return refuse(
        "the storage class " +
        Module::spell(spv::OpTypeForwardPointer, 1, inst.operands[0]) +
        " is not supported");
  type.scalar = ir::PointerType::get(&context, *space);
  return type;
}

DataType TypeTable::buildSequence(DataType::Kind kind, Id elementId,
                                  uint64_t count) {
  const DataType &element = get(elementId);
  if (element.refusal)
    return {.refusal = element.refusal};
  bool isVector = kind == DataType::Vector;
  if (isVector &&
      (count < 2 || count > 16 || !element.isScalar() || !element.isNumeric()))
    return refuse("a vector must hold 2 to 16 numbers or booleans");
  if (kind == DataType::Matrix &&
      (count < 2 || count > 4 || element.kind != DataType::Vector ||
       element.count > 4 || element.leaf->kind != DataType::Float))
    return refuse("a matrix must have 2 to 4 rows and columns of floats");

  DataType type{.kind = kind,
                .element = &element,
                .count = uint32_t(count),
                .stride = llvm::alignTo(element.size, element.alignment)};
  // Lets a whole vector move in one access.
  if (isVector && llvm::isPowerOf2_64(count))
    type.alignment = std::min<uint64_t>(count * element.size, 16);
  return type;
}

DataType TypeTable::buildStruct(const Instruction &inst) {
  DataType type{.kind = DataType::Struct};
  uint64_t end = 0, scalars = 0;
  for (Id memberId : inst.operands) {
    const DataType &member = get(memberId);
    auto has = [&](spv::Decoration decoration) {
      return module.getDecoration(inst.result, decoration, type.members.size())
          .has_value();
    };
    uint64_t offset = llvm::alignTo(end, member.alignment);
    type.members.push_back(
        {&member, offset, scalars,
         has(spv::DecorationVolatile) || has(spv::DecorationCoherent),
         has(spv::DecorationNonWritable)});
    end = offset + member.size;
    scalars += member.scalarCount;
  }
  return type;
}

void TypeTable::summarise(DataType &type, const DataType::Member &part,
                          uint64_t copies) {
  using llvm::SaturatingMultiplyAdd;
  const DataType &inner = *part.type;
  if (inner.refusal) {
    type.refusal = inner.refusal;
    return;
  }
  if (inner.kind == DataType::Void)
    type.refusal = refuse("a composite type cannot hold void").refusal;

  bool isFirst = type.depth == 0;
  bool follows = part.offset == type.size && !part.isVolatile &&
                 (type.kind == DataType::Struct || type.stride == inner.size);
  type.leaf = isFirst || type.leaf == inner.leaf ? inner.leaf : nullptr;
  type.isDense =
      (isFirst || type.isDense) && type.leaf && inner.isDense && follows;
  if (copies)
    type.size =
        std::max(type.size, SaturatingMultiplyAdd(copies - 1, type.stride,
                                                  part.offset + inner.size));
  type.scalarCount =
      SaturatingMultiplyAdd(copies, inner.scalarCount, type.scalarCount);
  type.alignment = std::max(type.alignment, inner.alignment);
  type.isUnsized |= inner.isUnsized;
  type.depth = std::max(type.depth, inner.depth + 1);
  type.totalMembers += inner.totalMembers + 1;
}

const DataType &TypeTable::finish(DataType draft) {
  DataType &type = storage.emplace_back(std::move(draft));
  if (type.refusal)
    return type;
  if (type.isScalar()) {
    type.size = type.alignment = ir::getStoreSize(type.scalar);
    type.scalarCount = 1;
    type.leaf = &type;
    type.isDense = !isa<ir::PointerType>(type.scalar);
    return type;
  }

  type.size = type.scalarCount = type.totalMembers = type.depth = 0;
  type.isUnsized = type.kind == DataType::RuntimeArray;
  if (type.isSequence())
    summarise(type, type.getPart(0), type.count);
  for (const DataType::Member &member : type.members)
    summarise(type, member, 1);

  auto check = [&](uint64_t found, uint64_t limit, const char *what) {
    if (found > limit && !type.refusal)
      type.refusal = refuse("a type has more than " + Twine(limit) + " " +
                            what + ", which is the limit")
                         .refusal;
  };
  check(type.depth, limits::typeDepth, "levels of nesting");
  check(type.totalMembers, limits::typeMembers, "members");
  check(std::max(type.size, type.scalarCount), limits::typeBytes, "bytes");
  return type;
}

//===----------------------------------------------------------------------===//
// Explicit layouts
//===----------------------------------------------------------------------===//

bool TypeTable::hasExplicitLayout(spv::StorageClass storageClass) const {
  switch (storageClass) {
  case spv::StorageClassUniform:
  case spv::StorageClassStorageBuffer:
  case spv::StorageClassPushConstant:
  case spv::StorageClassPhysicalStorageBuffer:
    return true;
  case spv::StorageClassWorkgroup:
    return module.hasCapability(
        spv::CapabilityWorkgroupMemoryExplicitLayoutKHR);
  default:
    return false;
  }
}

const DataType &TypeTable::getPointee(const DataType &pointer) {
  const DataType &pointee = get(pointer.pointee);
  return hasExplicitLayout(pointer.storage) ? layOut(pointee, {}) : pointee;
}

uint64_t TypeTable::getPointerStride(const DataType &pointer,
                                     const DataType &pointee) {
  uint64_t packed = llvm::alignTo(pointee.size, pointee.alignment);
  if (!hasExplicitLayout(pointer.storage))
    return packed;
  return module.getDecoration(pointer.id, spv::DecorationArrayStride)
      .value_or(packed);
}

/// Whether every scalar is naturally aligned, given that the whole is.
static bool isAligned(const DataType &type) {
  if (type.isSequence())
    return type.stride % type.element->alignment == 0;
  return llvm::all_of(type.members, [](const DataType::Member &member) {
    return member.offset % member.type->alignment == 0;
  });
}

/// A decoration that is missing leaves the natural layout in place.
const DataType &TypeTable::layOut(const DataType &original,
                                  MatrixLayout matrix) {
  if (original.refusal || original.kind < DataType::Vector)
    return original;
  if (original.kind == DataType::Struct || original.kind == DataType::Vector)
    matrix = {};
  std::tuple key{original.id, matrix.stride, unsigned(matrix.isRowMajor)};
  if (const DataType *known = laidOut.lookup(key))
    return *known;

  DataType type = original;
  type.alignment = 1;
  if (type.kind == DataType::Struct) {
    type = layOutStruct(std::move(type));
  } else if (type.kind == DataType::Matrix) {
    type = layOutMatrix(std::move(type), matrix);
  } else if (type.kind != DataType::Vector) {
    type.element = &layOut(*type.element, matrix);
    type.stride = module.getDecoration(type.id, spv::DecorationArrayStride)
                      .value_or(type.stride);
  }
  if (!isAligned(type))
    type =
        refuse("the layout of " + module.describe(original.id) +
               " puts a scalar at an offset that is no multiple of its size");
  const DataType &result = finish(std::move(type));
  laidOut[key] = &result;
  return result;
}

DataType TypeTable::layOutMatrix(DataType type, MatrixLayout matrix) {
  DataType column = layOut(*type.element, {});
  if (matrix.stride)
    type.stride = matrix.stride;
  // The components of a column then lie a row apart.
  if (matrix.isRowMajor)
    std::swap(type.stride, column.stride);
  if (!isAligned(column))
    return refuse("a matrix stride is no multiple of the size of its scalars");
  type.element = &finish(std::move(column));
  return type;
}

DataType TypeTable::layOutStruct(DataType type) {
  for (auto [index, member] : llvm::enumerate(type.members)) {
    auto get = [&, index = index](spv::Decoration decoration) {
      return module.getDecoration(type.id, decoration, index);
    };
    member.type =
        &layOut(*member.type, {get(spv::DecorationMatrixStride).value_or(0),
                               get(spv::DecorationRowMajor).has_value()});
    if (auto offset = get(spv::DecorationOffset))
      member.offset = *offset;
  }
  return type;
}
