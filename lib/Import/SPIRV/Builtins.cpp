//===- Builtins.cpp - Built-in variables ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Globals.h"

using namespace coral;
using namespace coral::spirv;
using ir::Builtin;
namespace arith = mlir::arith;

static Scalars emitId(Emitter &e, Builtin kind, unsigned axes = 1) {
  Scalars components;
  for (unsigned axis = 0; axis < axes; ++axis)
    components.push_back(e.create<ir::BuiltinOp>(kind, axis));
  return components;
}

/// The ballot `(pattern << lane) + addend`.
static Scalars emitMask(Emitter &e, int32_t pattern, int32_t addend) {
  mlir::Type word = e.builder.getI32Type();
  Scalars words(4, e.zero(word));
  Value lane = e.create<ir::BuiltinOp>(Builtin::LaneId);
  Value shifted = e.create<arith::ShLIOp>(e.intConstant(word, pattern), lane);
  words[0] = e.add(shifted, e.intConstant(word, addend));
  return words;
}

Scalars spirv::emitBuiltin(Emitter &e, spv::BuiltIn builtin) {
  switch (builtin) {
  case spv::BuiltInLocalInvocationId:
    return emitId(e, Builtin::LocalId, 3);
  case spv::BuiltInGlobalInvocationId:
    return emitId(e, Builtin::GlobalId, 3);
  case spv::BuiltInWorkgroupId:
    return emitId(e, Builtin::WorkgroupId, 3);
  case spv::BuiltInNumWorkgroups:
    return emitId(e, Builtin::NumWorkgroups, 3);
  case spv::BuiltInWorkgroupSize:
    return emitId(e, Builtin::WorkgroupSize, 3);
  case spv::BuiltInLocalInvocationIndex:
    return emitId(e, Builtin::LocalIndex);
  case spv::BuiltInSubgroupSize:
    return emitId(e, Builtin::SubgroupSize);
  case spv::BuiltInSubgroupLocalInvocationId:
    return emitId(e, Builtin::LaneId);
  case spv::BuiltInSubgroupId:
    return emitId(e, Builtin::SubgroupId);
  case spv::BuiltInNumSubgroups:
    return emitId(e, Builtin::NumSubgroups);
  case spv::BuiltInSubgroupEqMask:
    return emitMask(e, 1, 0);
  case spv::BuiltInSubgroupGeMask:
    return emitMask(e, -1, 0);
  case spv::BuiltInSubgroupGtMask:
    return emitMask(e, -2, 0);
  case spv::BuiltInSubgroupLeMask:
    return emitMask(e, 2, -1);
  case spv::BuiltInSubgroupLtMask:
    return emitMask(e, 1, -1);
  case spv::BuiltInDeviceIndex:
    return {e.zero(e.builder.getI32Type())};
  default:
    return {};
  }
}
