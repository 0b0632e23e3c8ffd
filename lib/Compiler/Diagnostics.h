//===- Diagnostics.h - Messages with their source lines -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_COMPILER_DIAGNOSTICS_H
#define CORAL_LIB_COMPILER_DIAGNOSTICS_H

#include "coral/Support/Result.h"

#include "llvm/Support/SourceMgr.h"

namespace coral {

/// Collects the rendered messages of one compilation.
class DiagnosticLog {
public:
  /// The buffers of `sources` supply the lines. Where several have one name the
  /// last counts, so an importer can add a decoded copy of its input.
  explicit DiagnosticLog(const llvm::SourceMgr &sources) : sources(sources) {}

  /// `line` and `column` count from one, the latter in bytes; zero is unknown.
  /// An empty `file` is the main one.
  void add(llvm::StringRef severity, const llvm::Twine &message,
           llvm::StringRef file = {}, unsigned line = 0, unsigned column = 0);

  const std::string &getText() const { return text; }
  /// All messages so far, as an input failure.
  Failure fail() const;
  /// The same after one more error, which has no line.
  Failure fail(const llvm::Twine &message);

private:
  std::optional<llvm::StringRef> findLine(llvm::StringRef file,
                                          unsigned line) const;

  const llvm::SourceMgr &sources;
  std::string text;
};

} // namespace coral

#endif // CORAL_LIB_COMPILER_DIAGNOSTICS_H
