//===- Locations.h - Places in the text as MLIR locations -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_EMIT_LOCATIONS_H
#define CORAL_LIB_IMPORT_WGSL_EMIT_LOCATIONS_H

#include "mlir/IR/Location.h"
#include "llvm/Support/SMLoc.h"

namespace coral::wgsl {

/// Unlike llvm::SourceMgr, this takes no longer on a long line than on a short.
class Locations {
public:
  explicit Locations(mlir::MLIRContext &context) : context(context) {}

  void addFile(llvm::StringRef name, llvm::StringRef text);
  /// An invalid `loc` gives the start of the first file.
  mlir::Location get(llvm::SMLoc loc) const;

private:
  struct File {
    mlir::StringAttr name;
    llvm::StringRef text;
    std::vector<uint32_t> lineStarts;
  };

  mlir::MLIRContext &context;
  llvm::SmallVector<File, 2> files;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_EMIT_LOCATIONS_H
