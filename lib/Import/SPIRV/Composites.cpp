//===- Composites.cpp - Building composites and taking them apart ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instructions.h"

using namespace coral;
using namespace coral::spirv;
namespace arith = mlir::arith;

/// The part that a list of literal indices leads to.
static std::optional<DataType::Member> findPart(const DataType &whole,
                                                ArrayRef<uint32_t> indices) {
  DataType::Member found{&whole, 0, 0};
  for (uint32_t index : indices) {
    if (index >= found.type->getNumParts())
      return std::nullopt;
    DataType::Member part = found.type->getPart(index);
    found = {part.type, found.offset + part.offset,
             found.firstScalar + part.firstScalar};
  }
  return found;
}

static Place getPlace(Emitter &e, Value memory, const DataType::Member &part) {
  return {e.create<ir::OffsetOp>(memory, part.offset), {part.type}};
}

static LogicalResult importExtract(Site &s) {
  const Object &whole = *s.args[0];
  auto part = findPart(*whole.type, s.inst.operands.drop_front());
  if (!part || part->type != &s.getType())
    return s.mismatch();
  if (!whole.memory)
    s.result.scalars =
        Scalars(s[0].slice(part->firstScalar, part->type->scalarCount));
  else if (part->type->isLarge())
    s.result.memory = getPlace(s.e, whole.memory, *part).pointer;
  else
    s.result = load(s.e, getPlace(s.e, whole.memory, *part), *part->type);
  return success();
}

static LogicalResult importInsert(Site &s) {
  const Object &value = *s.args[0], &whole = *s.args[1];
  auto part = findPart(*whole.type, s.inst.operands.drop_front(2));
  if (!part || part->type != value.type || whole.type != &s.getType())
    return s.mismatch();
  if (whole.memory) {
    s.result = load(s.e, {whole.memory, {whole.type}}, *whole.type);
    store(s.e, value, getPlace(s.e, s.result.memory, *part));
  } else {
    s.result.scalars = whole.scalars;
    llvm::copy(value.scalars, s.result.scalars.begin() + part->firstScalar);
  }
  return success();
}

static LogicalResult importConstruct(Site &s) {
  const DataType &type = s.getType();
  auto concatenate = [&] {
    Scalars scalars;
    for (const Object *part : s.args)
      scalars.append(part->scalars);
    return scalars;
  };
  // A vector may be made of shorter ones.
  if (type.kind == DataType::Vector)
    return s.define("n:" + std::string(s.args.size(), 'v'), concatenate);

  if (type.kind < DataType::Matrix || s.args.size() != type.getNumParts())
    return s.mismatch();
  for (auto [index, part] : llvm::enumerate(s.args))
    if (part->type != type.getPart(index).type)
      return s.mismatch();
  if (!type.isLarge() || s.isConstant) {
    s.result.scalars = concatenate();
    return success();
  }
  Place place = allocate(s.e, type);
  for (auto [index, part] : llvm::enumerate(s.args))
    store(s.e, *part, place.getPart(s.e, index));
  s.result.memory = place.pointer;
  return success();
}

static LogicalResult importShuffle(Site &s) {
  return s.define("n:vv", [&] {
    Scalars both(s[0]), result;
    llvm::append_range(both, s[1]);
    // An index beyond both leaves the component undefined.
    for (uint32_t index : s.inst.operands.drop_front(2))
      result.push_back(both[index < both.size() ? index : 0]);
    return result;
  });
}

static Value isIndex(Emitter &e, Value index, size_t position) {
  return e.create<arith::CmpIOp>(arith::CmpIPredicate::eq, index,
                                 e.intConstant(index.getType(), position));
}

static LogicalResult importSelect(Site &s) {
  const Object &condition = *s.args[0], &a = *s.args[1], &b = *s.args[2];
  if (a.type != &s.getType() || b.type != a.type)
    return s.mismatch();
  if (condition.type->kind != DataType::Bool)
    return s.map<arith::SelectOp>("n:b==");
  Value flag = condition.scalars[0];
  if (a.memory) {
    Value first = getFunctionMemory(s.e, a);
    s.result.memory = s.e.select(flag, first, getFunctionMemory(s.e, b));
  }
  for (auto [x, y] : llvm::zip(a.scalars, b.scalars)) {
    if (x.getType() != y.getType())
      return s.mismatch();
    s.result.scalars.push_back(s.e.select(flag, x, y));
  }
  if (a.type->kind == DataType::Pointer) {
    s.result.access = a.access;
    s.result.access.isVolatile |= b.access.isVolatile;
    s.result.access.isReadOnly &= b.access.isReadOnly;
    s.result.access.alignment =
        std::min(a.access.alignment, b.access.alignment);
  }
  return success();
}

Outcome spirv::importComposite(Site &s) {
  Emitter &e = s.e;
  const DataType &type = s.getType();
  switch (s.inst.opcode) {
  case spv::OpCompositeExtract:
    return importExtract(s);
  case spv::OpCompositeInsert:
    return importInsert(s);
  case spv::OpCompositeConstruct:
  case spv::OpConstantComposite:
  case spv::OpSpecConstantComposite:
    return importConstruct(s);
  case spv::OpVectorShuffle:
    return importShuffle(s);
  case spv::OpVectorExtractDynamic:
    return s.define("N:vI", [&] {
      Value result = e.zero(s[0][0].getType());
      for (auto [position, component] : llvm::enumerate(s[0]))
        result = e.select(isIndex(e, s[1][0], position), component, result);
      return Scalars{result};
    });
  case spv::OpVectorInsertDynamic:
    return s.define("n:=sI", [&] {
      Scalars result(s[0]);
      for (auto [position, component] : llvm::enumerate(result))
        component = e.select(isIndex(e, s[2][0], position), s[1][0], component);
      return result;
    });
  case spv::OpSelect:
    return importSelect(s);
  // Types of one shape have one natural layout.
  case spv::OpCopyObject:
  case spv::OpCopyLogical:
  case spv::OpExpectKHR:
    if (!haveSameShape(*s.args[0]->type, type))
      return s.mismatch();
    s.result = *s.args[0];
    s.result.type = &type;
    return success();
  case spv::OpAssumeTrueKHR:
    return success();
  case spv::OpUndef:
    s.result = createNull(e, type);
    return success();
  default:
    return std::nullopt;
  }
}
