//===- Instructions.cpp - Importing one instruction -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Instructions.h"

#include "Limits.h"

#include "mlir/IR/Matchers.h"

using namespace coral;
using namespace coral::spirv;

LogicalResult Site::mismatch() const {
  return emitError() << "invalid SPIR-V: the types of the operands and the "
                        "result do not suit "
                     << inst.getOpcodeName();
}

std::optional<uint64_t> Site::getConstant(size_t index) const {
  llvm::APInt value;
  if (args[index]->type->kind != DataType::Int ||
      !matchPattern(args[index]->scalars[0], mlir::m_ConstantInt(&value)))
    return std::nullopt;
  return value.getZExtValue();
}

static bool haveSameScalars(const DataType &a, const DataType &b) {
  return a.isNumeric() && b.isNumeric() && a.scalarCount == b.scalarCount &&
         a.leaf->scalar == b.leaf->scalar;
}

static bool matches(char letter, const DataType &type, const DataType &result,
                    const DataType &previous) {
  if (letter == '.')
    return true;
  if (letter == 'p')
    return type.kind == DataType::Pointer;
  if (!type.isNumeric())
    return false;
  switch (letter) {
  case 'v':
    return true;
  case '=':
    return haveSameScalars(type, result);
  case '^':
    return haveSameScalars(type, previous);
  case 's':
    return result.leaf && haveSameScalars(type, *result.leaf);
  default:
    char kind = llvm::toLower(letter);
    return type.scalarCount == (kind == letter ? result.scalarCount : 1) &&
           (kind == 'n' || type.leaf->kind == (kind == 'f'   ? DataType::Float
                                               : kind == 'i' ? DataType::Int
                                                             : DataType::Bool));
  }
}

LogicalResult Site::check(StringRef signature) const {
  const DataType &type = getType(), *previous = &type;
  StringRef letters = signature.drop_front(2);
  if (letters.size() != args.size() || !matches(signature[0], type, type, type))
    return mismatch();
  for (auto [letter, arg] : llvm::zip(letters, args))
    if (!matches(letter, *arg->type, type, *std::exchange(previous, arg->type)))
      return mismatch();
  return success();
}

LogicalResult Site::define(StringRef signature,
                           llvm::function_ref<Scalars()> compute) {
  if (failed(check(signature)))
    return failure();
  result.scalars = compute();
  bool suits = result.scalars.size() == getType().scalarCount &&
               llvm::all_of(result.scalars, [&](Value scalar) {
                 return scalar.getType() == getType().leaf->scalar;
               });
  return suits ? success() : mismatch();
}

LogicalResult Site::map(StringRef signature,
                        llvm::function_ref<Value(ScalarsRef)> compute) {
  if (llvm::any_of(args, [&](const Object *arg) {
        return arg->scalars.size() != 1 &&
               arg->scalars.size() != getType().scalarCount;
      }))
    return mismatch();
  return define(signature, [&] {
    Scalars components;
    for (size_t i = 0; i < getType().scalarCount; ++i)
      components.push_back(
          compute(llvm::map_to_vector<4>(args, [&](const Object *arg) {
            return arg->scalars[arg->scalars.size() == 1 ? 0 : i];
          })));
    return components;
  });
}

LogicalResult
Site::mapPair(StringRef signature,
              llvm::function_ref<std::pair<Value, Value>(ScalarsRef)> compute) {
  const DataType &pair = getType();
  if (pair.members.size() != 2)
    return mismatch();
  const DataType &second = *pair.members[1].type;
  Scalars seconds;
  result.type = pair.members[0].type;
  if (failed(map(signature, [&](ScalarsRef x) {
        auto [first, other] = compute(x);
        seconds.push_back(other);
        return first;
      })))
    return failure();
  if (!second.isNumeric() || second.scalarCount != seconds.size() ||
      second.leaf->scalar != seconds[0].getType())
    return mismatch();
  result.type = &pair;
  result.scalars.append(seconds);
  return success();
}

LogicalResult spirv::checkValueType(const Module &module,
                                    const Instruction &user,
                                    const DataType &type) {
  if (type.refusal)
    return module.emitError(user) << *type.refusal;
  if (type.isUnsized)
    return module.emitError(user)
           << "a runtime-sized array can only be used in a buffer, in place";
  if (type.size > limits::variableBytes)
    return module.emitError(user)
           << "a value or variable takes " << type.size
           << " bytes, but the limit is " << limits::variableBytes;
  return success();
}

LogicalResult spirv::importInstruction(Site &site) {
  // Only the first two families can be evaluated at compile time.
  static constexpr Outcome (*families[])(Site &) = {
      importArithmetic, importComposite, importMemory,
      importExtended,   importSubgroup,  importSynchronization};
  for (auto family :
       ArrayRef(families).take_front(site.isConstant ? 2 : std::size(families)))
    if (Outcome outcome = family(site))
      return *outcome;
  return site.emitError() << "the instruction " << site.inst.getOpcodeName()
                          << " is not supported"
                          << (site.isConstant ? " in a constant" : "");
}
