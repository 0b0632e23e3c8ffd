//===- CoralAttributes.cpp - The attributes of the dialect ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Attributes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#define GET_ATTRDEF_CLASSES
#include "coral/Dialect/CoralAttributes.cpp.inc"

using namespace mlir;

namespace coral::ir {

void CoralDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "coral/Dialect/CoralAttributes.cpp.inc"
      >();
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef chip, ArrayAttr options) {
  if (chip.empty())
    return emitError() << "expects a chip, such as \"sm_90\"";
  if (options && !llvm::all_of(options, llvm::IsaPred<StringAttr>))
    return emitError() << "expects strings as options, but got " << options;
  return success();
}

} // namespace coral::ir
