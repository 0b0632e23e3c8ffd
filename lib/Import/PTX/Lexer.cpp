//===- Lexer.cpp - PTX's tokens -------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace coral::ptx {

static bool continuesName(char c) { return isAlnum(c) || c == '_' || c == '$'; }

StringRef Lexer::take(size_t bytes) {
  StringRef taken = rest.take_front(bytes);
  rest = rest.drop_front(taken.size());
  for (const char &c : taken)
    if (c == '\n') {
      ++line;
      lineStart = &c + 1;
    }
  return taken;
}

/// What the C preprocessor leaves behind, and debug data of an old kind.
static bool isIgnoredLine(StringRef text) {
  if (text.consume_front("#")) {
    text = text.ltrim(" \t");
    return text.starts_with("line") || (!text.empty() && isDigit(text[0]));
  }
  return text.starts_with("//") || text.starts_with("@@DWARF");
}

void Lexer::skipBlanks() {
  for (;;) {
    take(rest.find_if_not(isSpace));
    if (isIgnoredLine(rest))
      take(rest.find('\n'));
    else if (rest.starts_with("\xef\xbb\xbf"))
      take(3);
    else if (size_t end; rest.starts_with("/*") &&
                         (end = rest.find("*/", 2)) != StringRef::npos)
      take(end + 2);
    else
      return;
  }
}

size_t Lexer::measureNumber() const {
  bool hasRadix = rest.size() > 1 && rest[0] == '0' &&
                  StringRef("xfd").contains(toLower(rest[1]));
  size_t end = 1;
  while (end < rest.size() &&
         (isAlnum(rest[end]) ||
          (!hasRadix &&
           (rest[end] == '.' || (toLower(rest[end - 1]) == 'e' &&
                                 (rest[end] == '+' || rest[end] == '-'))))))
    ++end;
  return end;
}

Token Lexer::next() {
  skipBlanks();
  Location location{line, unsigned(rest.data() - lineStart + 1)};
  if (rest.empty())
    return {Token::End, "", location};

  char first = rest[0];
  if (isDigit(first))
    return {Token::Number, take(measureNumber()), location};
  size_t word = std::min(rest.find_if_not(continuesName, 1), rest.size());
  if (continuesName(first) || (first == '%' && word > 1))
    return {Token::Name, take(word), location};
  if (first == '.' && word > 1) {
    while (rest.substr(word).starts_with("::"))
      word = std::min(rest.find_if_not(continuesName, word + 2), rest.size());
    return {Token::Dotted, take(word).drop_front(), location};
  }
  if (first == '"') {
    for (size_t end = 1; end < rest.size() && rest[end] != '\n';
         end += rest[end] == '\\' ? 2 : 1)
      if (rest[end] == '"')
        return {Token::String, take(end + 1).drop_front().drop_back(),
                location};
    return {Token::Invalid, "this string has no end", location};
  }
  if (rest.starts_with("/*"))
    return {Token::Invalid, "this comment has no end", location};
  if (first == '#')
    return {Token::Invalid,
            "Coral does not preprocess PTX; run the file through cpp",
            location};
  if (is_contained({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"},
                   rest.take_front(2)))
    return {Token::Symbol, take(2), location};
  if (StringRef("{}[]()<>,;:@!|&^~+-*/%=?").contains(first))
    return {Token::Symbol, take(1), location};
  return {Token::Invalid, "this character cannot appear in PTX", location};
}

} // namespace coral::ptx
