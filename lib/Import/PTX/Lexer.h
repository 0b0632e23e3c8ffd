//===- Lexer.h - PTX's tokens ---------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_PTX_LEXER_H
#define CORAL_LIB_IMPORT_PTX_LEXER_H

#include "coral/Import/PTX/Syntax.h"

namespace coral::ptx {

struct Token {
  enum Kind : uint8_t {
    End,
    Name,
    Dotted, ///< A directive or a modifier; `text` lacks the dot.
    Number,
    String, ///< `text` lacks the quotes.
    Symbol,
    Invalid, ///< `text` says why.
  };

  Kind kind = End;
  llvm::StringRef text;
  Location location;

  bool isSymbol(llvm::StringRef symbol) const {
    return kind == Symbol && text == symbol;
  }
};

class Lexer {
public:
  /// Text from a binary or from NVRTC ends in zeros.
  explicit Lexer(llvm::StringRef text)
      : rest(text.rtrim('\0')), lineStart(text.data()) {}

  Token next();

private:
  /// Leaves a block comment that never ends.
  void skipBlanks();
  llvm::StringRef take(size_t bytes);
  size_t measureNumber() const;

  llvm::StringRef rest;
  const char *lineStart;
  unsigned line = 1;
};

} // namespace coral::ptx

#endif // CORAL_LIB_IMPORT_PTX_LEXER_H
