//===- Locations.cpp - Places in the text as MLIR locations ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/Locations.h"

#include "mlir/IR/BuiltinAttributes.h"

namespace coral::wgsl {

void Locations::addFile(llvm::StringRef name, llvm::StringRef text) {
  File &file = files.emplace_back(
      File{mlir::StringAttr::get(&context, name), text, {0}});
  for (size_t end = text.find('\n'); end != llvm::StringRef::npos;
       end = text.find('\n', end + 1))
    file.lineStarts.push_back(end + 1);
}

mlir::Location Locations::get(llvm::SMLoc loc) const {
  for (const File &file : files) {
    uintptr_t offset = reinterpret_cast<uintptr_t>(loc.getPointer()) -
                       reinterpret_cast<uintptr_t>(file.text.data());
    if (offset > file.text.size())
      continue;
    auto next = llvm::upper_bound(file.lineStarts, offset);
    return mlir::FileLineColLoc::get(file.name, next - file.lineStarts.begin(),
                                     offset - next[-1] + 1);
  }
  return mlir::FileLineColLoc::get(files.front().name, 1, 1);
}

} // namespace coral::wgsl
