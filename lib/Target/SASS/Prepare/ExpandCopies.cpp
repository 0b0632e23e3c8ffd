//===- ExpandCopies.cpp - memcpy, memmove and memset ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Prepare/Prepare.h"
#include "coral/Optimizer/GPUCostModel.h"

#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;
using namespace coral;

constexpr unsigned widestAccess = 16;
/// More accesses than this form a loop.
constexpr unsigned mostPieces = 16;

static Type *getPieceType(IRBuilderBase &builder, unsigned bytes) {
  if (bytes <= 4)
    return builder.getIntNTy(8 * bytes);
  return FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
}

/// Does the bytes from `start` to `end`, all loads before the first store.
static void emitPieces(IRBuilderBase &builder, MemIntrinsic &call, Value *start,
                       uint64_t length, unsigned widest) {
  auto *transfer = dyn_cast<MemTransferInst>(&call);
  auto getAddress = [&](Value *base, uint64_t offset) {
    return builder.CreatePtrAdd(builder.CreatePtrAdd(base, start),
                                builder.getInt64(offset));
  };
  SmallVector<std::tuple<Value *, uint64_t, Align>> pieces;
  for (uint64_t offset = 0, bytes; offset < length; offset += bytes) {
    bytes = std::min<uint64_t>(widest, bit_floor(length - offset));
    Type *type = getPieceType(builder, bytes);
    Value *value;
    if (transfer) {
      value = builder.CreateAlignedLoad(
          type, getAddress(transfer->getRawSource(), offset), Align(bytes),
          call.isVolatile());
    } else {
      Value *word = builder.CreateMul(
          builder.CreateZExt(cast<MemSetInst>(call).getValue(),
                             builder.getInt32Ty()),
          builder.getInt32(0x01010101));
      value = bytes <= 4 ? builder.CreateTrunc(word, type)
                         : builder.CreateVectorSplat(bytes / 4, word);
    }
    pieces.emplace_back(value, offset, Align(bytes));
  }
  for (auto [value, offset, align] : pieces)
    builder.CreateAlignedStore(value, getAddress(call.getRawDest(), offset),
                               align, call.isVolatile());
}

/// Runs over `count` pieces of `bytes` each, from offset `first`.
static void emitLoop(MemIntrinsic &call, Value *first, Value *count,
                     unsigned bytes) {
  IRBuilder<> builder(&call);
  Instruction *then =
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &call, false);
  auto [body, index] =
      SplitBlockAndInsertSimpleForLoop(count, then->getIterator());
  builder.SetInsertPoint(body);
  emitPieces(builder, call,
             builder.CreateAdd(
                 builder.CreateMul(index, builder.getInt64(bytes)), first),
             bytes, bytes);
}

static bool expand(MemIntrinsic &call) {
  Align align = call.getDestAlign().valueOrOne();
  if (auto *transfer = dyn_cast<MemTransferInst>(&call))
    align = std::min(align, transfer->getSourceAlign().valueOrOne());
  unsigned widest = std::min<uint64_t>(align.value(), widestAccess);
  IRBuilder<> builder(&call);
  Value *length =
      builder.CreateZExtOrTrunc(call.getLength(), builder.getInt64Ty());
  if (auto *known = dyn_cast<ConstantInt>(length);
      known && known->getZExtValue() <= uint64_t(mostPieces) * widest) {
    emitPieces(builder, call, builder.getInt64(0), known->getZExtValue(),
               widest);
    return true;
  }
  if (auto *move = dyn_cast<MemMoveInst>(&call))
    return expandMemMoveAsLoop(move, getGPUCostModel(*call.getFunction()));
  Value *rest = builder.CreateAnd(length, widest - 1);
  Value *whole = builder.CreateSub(length, rest);
  emitLoop(call, builder.getInt64(0),
           builder.CreateLShr(length, Log2_32(widest)), widest);
  if (widest > 1)
    emitLoop(call, whole, rest, 1);
  return true;
}

void sass::expandCopies(Function &function) {
  for (Instruction *inst :
       to_vector(make_pointer_range(instructions(function))))
    if (auto *call = dyn_cast<MemIntrinsic>(inst); call && expand(*call))
      call->eraseFromParent();
}
