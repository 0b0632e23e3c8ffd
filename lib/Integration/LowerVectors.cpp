//===- LowerVectors.cpp - Vector operations that a kernel cannot keep -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream has these rewrites only as the first half of
// `convert-vector-to-llvm`, whose second half fails on workgroup memory.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::vector;

namespace coral {

#define GEN_PASS_DEF_LOWERVECTORSPASS
#include "coral/Dialect/IntegrationPasses.h.inc"

namespace {
struct LowerVectorsPass : impl::LowerVectorsPassBase<LowerVectorsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateVectorContractLoweringPatterns(
        patterns, VectorContractLowering::OuterProduct);
    populateVectorMultiReductionLoweringPatterns(
        patterns, VectorMultiReductionLowering::InnerParallel);
    populateVectorTransposeLoweringPatterns(patterns,
                                            VectorTransposeLowering::EltWise);
    populateVectorBroadcastLoweringPatterns(patterns);
    populateVectorShapeCastLoweringPatterns(patterns);
    populateVectorInterleaveLoweringPatterns(patterns);
    populateVectorRankReducingFMAPattern(patterns);
    populateVectorStepLoweringPatterns(patterns);
    populateVectorInsertExtractStridedSliceTransforms(patterns);

    // A GPU has no mask within one thread's access, so each element branches.
    populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
    populateVectorMaskOpLoweringPatterns(patterns);
    populateVectorMaskMaterializationPatterns(
        patterns, /*force32BitVectorIndices=*/false);
    populateVectorMaskedLoadStoreEmulationPatterns(patterns);
    populateVectorGatherLoweringPatterns(patterns);
    populateVectorGatherToConditionalLoadPatterns(patterns);

    // What remains if this does not converge is refused later, by name.
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace coral
