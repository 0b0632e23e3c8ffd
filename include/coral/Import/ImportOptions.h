//===- ImportOptions.h - What every importer is told ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_IMPORT_IMPORTOPTIONS_H
#define CORAL_IMPORT_IMPORTOPTIONS_H

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace coral {

/// An importer has the shape
///
///   mlir::OwningOpRef<mlir::ModuleOp>
///   importX(llvm::SourceMgr &, mlir::MLIRContext &, const ImportOptions &);
///
/// It reads the main buffer, loads the dialects that it needs, reports through
/// the context's diagnostics and returns null after an error.
struct ImportOptions {
  using Definition = std::pair<std::string, std::string>;

  /// The one entry point to import; all of them if empty.
  std::string entry;
  /// Values of overrides or specialisation constants, by name or numeric id.
  std::vector<Definition> overrides;
  /// Refuse what the language's specification forbids, instead of warning.
  bool strict = false;
  /// Preprocessor macros and the folders that `#include` searches.
  std::vector<Definition> defines;
  std::vector<std::string> includeDirs;
  /// Refuse an override that has no value, instead of warning: the kernel is
  /// about to run.
  bool requireOverrides = false;
  /// If set, is told each path where an included file is about to be sought,
  /// whether or not one is there.
  std::function<void(const std::string &path)> onInclude;
};

} // namespace coral

#endif // CORAL_IMPORT_IMPORTOPTIONS_H
