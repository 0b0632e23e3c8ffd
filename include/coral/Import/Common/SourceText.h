//===- SourceText.h - Source text as people save it -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_IMPORT_COMMON_SOURCETEXT_H
#define CORAL_IMPORT_COMMON_SOURCETEXT_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace coral {

/// Whether block comments nest, as they do in WGSL but not in GLSL.
enum class CommentStyle { Flat, Nested };

struct SourceText {
  /// The first place that holds no text. Lines and columns start at 1, and a
  /// column counts bytes of `text`.
  struct Fault {
    unsigned line;
    unsigned column;
    std::string message;
  };

  /// Valid UTF-8 with no byte order mark and no NUL, whose lines all end in one
  /// '\n'. U+FFFD stands for what could not be decoded.
  std::string text;
  std::optional<Fault> fault;
};

/// Decodes UTF-8, or UTF-16 or UTF-32 of either byte order, each with or
/// without a byte order mark. Invalid bytes inside a comment are no fault, so a
/// file whose comments are in a legacy code page reads as a clean one does.
SourceText decodeSourceText(llvm::StringRef bytes, CommentStyle comments);

} // namespace coral

#endif // CORAL_IMPORT_COMMON_SOURCETEXT_H
