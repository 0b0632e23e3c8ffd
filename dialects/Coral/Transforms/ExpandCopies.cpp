//===- ExpandCopies.cpp - Runs of loads and stores ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CountedLoop.h"
#include "coral/Dialect/Transforms.h"

using namespace mlir;

namespace coral::ir {

/// Longer runs become loops. Shorter ones may yet live in registers.
static constexpr uint32_t maxUnrolled = 128;
/// The widest access of a GPU. The loads of a chunk precede its stores, so that
/// each group can merge.
static constexpr uint32_t chunkBytes = 16;

namespace {
/// A copy, or without a source, a zeroing.
struct Run {
  Operation *op;
  Value source, target;
  Type element;
  uint32_t count;
};
} // namespace

static void emitScalars(OpBuilder &b, const Run &run, uint64_t first,
                        uint64_t last) {
  Location loc = run.op->getLoc();
  uint64_t size = getStoreSize(run.element);
  auto inherit = [&](Operation *access) {
    access->setDiscardableAttrs(run.op->getDiscardableAttrDictionary());
  };
  Value zero = run.source ? Value() : createZero(b, loc, run.element);
  while (first < last) {
    SmallVector<Value> chunk(std::min(last - first, chunkBytes / size), zero);
    if (run.source) {
      for (auto [i, value] : llvm::enumerate(chunk)) {
        value =
            LoadOp::create(b, loc, run.element, run.source, (first + i) * size);
        inherit(value.getDefiningOp());
      }
    }
    for (Value value : chunk)
      inherit(StoreOp::create(b, loc, value, run.target, first++ * size));
  }
}

static void expand(const Run &run) {
  OpBuilder b(run.op);
  Location loc = run.op->getLoc();
  uint32_t perChunk = chunkBytes / getStoreSize(run.element);
  uint32_t chunks = run.count > maxUnrolled ? run.count / perChunk : 0;
  if (chunks) {
    createCountedLoop(b, loc, createI32(b, loc, 0), 1, chunks, [&](Value i) {
      Run part = run;
      for (Value *pointer : {&part.source, &part.target})
        if (*pointer)
          *pointer = IndexOp::create(b, loc, *pointer, i, chunkBytes, Value());
      emitScalars(b, part, 0, perChunk);
    });
  }
  emitScalars(b, run, chunks * perChunk, run.count);
  run.op->erase();
}

void expandCopies(func::FuncOp function) {
  SmallVector<Run> runs;
  for (Operation &op : function.getOps()) {
    if (auto copy = dyn_cast<CopyOp>(op))
      runs.push_back({copy, copy.getSource(), copy.getTarget(),
                      copy.getElement(), copy.getCount()});
    else if (auto zero = dyn_cast<ZeroOp>(op))
      runs.push_back({zero, Value(), zero.getTarget(), zero.getElement(),
                      zero.getCount()});
  }
  // Backwards, so that splitting a block moves each operation only once.
  for (const Run &run : llvm::reverse(runs))
    expand(run);
}

} // namespace coral::ir
