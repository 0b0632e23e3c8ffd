//===- Lexer.h - WGSL text to tokens --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_SYNTAX_LEXER_H
#define CORAL_LIB_IMPORT_WGSL_SYNTAX_LEXER_H

#include "Diagnostics.h"

namespace coral::wgsl {

enum class Tok : uint8_t {
  End,
  /// Text that the lexer has already complained about.
  Invalid,
  Identifier,
  Number,
  /// Only `debugPrintf` takes one. The text has its quotes.
  String,
  Underscore,
  /// A `<` and a `>` that enclose a template list.
  TemplateStart,
  TemplateEnd,
#define KEYWORD(Name, spelling) Kw##Name,
#define PUNCTUATION(Name, spelling) Name,
#include "Syntax/Tokens.def"
};

struct Token {
  Tok kind;
  StringRef text;

  SMLoc loc() const { return SMLoc::getFromPointer(text.begin()); }
  SMLoc endLoc() const { return SMLoc::getFromPointer(text.end()); }
};

/// Splits UTF-8 text into tokens, the last of which is Tok::End, and discovers
/// the template lists among them.
std::vector<Token> tokenize(StringRef text, Diagnostics &diags);

/// The text of a keyword or of punctuation.
StringRef spelling(Tok kind);
bool isKeyword(Tok kind);
/// Whether WGSL keeps `name` for future use.
bool isReservedWord(StringRef name);

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SYNTAX_LEXER_H
