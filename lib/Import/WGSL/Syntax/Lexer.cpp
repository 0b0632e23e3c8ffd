//===- Lexer.cpp - WGSL text to tokens ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Syntax/Lexer.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/UnicodeCharRanges.h"

namespace coral::wgsl {
namespace {

struct Character {
  llvm::UTF32 code;
  unsigned bytes;
};

constexpr llvm::UTF32 replacementCharacter = 0xfffd;

bool isLineBreak(llvm::UTF32 c) {
  return (c >= '\n' && c <= '\r') || c == 0x85 || c == 0x2028 || c == 0x2029;
}

bool isBlank(llvm::UTF32 c) {
  return c == ' ' || c == '\t' || c == 0x200e || c == 0x200f || isLineBreak(c);
}

/// A little wider than Unicode's XID_Continue: any printable character outside
/// the blocks of spaces, punctuation, operators and pictures.
bool isNameCharacter(llvm::UTF32 c) {
  if (c < 0x80)
    return llvm::isAlnum(c) || c == '_';
  static constexpr llvm::sys::UnicodeCharRange symbols[] = {
      {0x80, 0xa9},     {0xab, 0xb4},     {0xb6, 0xb6},     {0xb8, 0xb9},
      {0xbb, 0xbf},     {0xd7, 0xd7},     {0xf7, 0xf7},     {0x37e, 0x37e},
      {0x1680, 0x1680}, {0x2000, 0x203e}, {0x2041, 0x2070}, {0x2072, 0x207e},
      {0x2080, 0x208f}, {0x20a0, 0x20cf}, {0x2190, 0x2bff}, {0x2e00, 0x3004},
      {0x3008, 0x3020}, {0xfe10, 0xfe1f}, {0xfe50, 0xfe6f}, {0xfeff, 0xff0f},
      {0xff1a, 0xff20}, {0xff5b, 0xff64}, {0xffe0, 0xffff}, {0x1f000, 0x1faff}};
  return llvm::sys::unicode::isPrintable(c) &&
         !llvm::sys::UnicodeCharSet(symbols).contains(c);
}

/// Only predeclared names take template lists.
bool takesTemplateList(StringRef name) {
  auto isWidth = [](char c) { return c >= '2' && c <= '4'; };
  if (name.size() == 4 && name.starts_with("vec"))
    return isWidth(name[3]);
  if (name.size() == 6 && name.starts_with("mat"))
    return isWidth(name[3]) && name[4] == 'x' && isWidth(name[5]);
  return name.starts_with("texture_") ||
         llvm::is_contained({"var", "array", "atomic", "ptr", "bitcast",
                             "buffer", "bufferView", "bufferArrayView",
                             "binding_array", "ray_query",
                             "acceleration_structure"},
                            name);
}

class Lexer {
public:
  Lexer(StringRef text, Diagnostics &diags) : rest(text), diags(diags) {}

  std::vector<Token> run() {
    for (skipBlanks(); !rest.empty() && !diags.isFull(); skipBlanks())
      lexToken();
    push(Tok::End, 0);
    return std::move(tokens);
  }

private:
  /// A `<` after a name, which opens a template list if a `>` closes it.
  struct Candidate {
    size_t token;
    unsigned depth;
  };

  SMLoc here() const { return SMLoc::getFromPointer(rest.begin()); }
  char at(size_t i) const { return i < rest.size() ? rest[i] : '\0'; }
  Character decode(size_t offset) const;
  size_t lineLength() const;
  size_t nameEnd(size_t offset) const;
  void push(Tok kind, size_t bytes);

  void skipBlanks();
  void skipBlockComment();
  void lexToken();
  void lexName();
  void lexNumber();
  void lexString();
  bool lexPunctuation();
  void lexStray();

  bool closeTemplateList();
  void trackTemplateLists(Tok kind);

  StringRef rest;
  Diagnostics &diags;
  std::vector<Token> tokens;
  llvm::SmallVector<Candidate> candidates;
  unsigned depth = 0;
};

Character Lexer::decode(size_t offset) const {
  const llvm::UTF8 *begin = rest.bytes_begin() + offset, *next = begin;
  if (*begin < 0x80)
    return {*begin, 1};
  llvm::UTF32 code;
  if (llvm::convertUTF8Sequence(&next, rest.bytes_end(), &code,
                                llvm::strictConversion) != llvm::conversionOK)
    return {replacementCharacter, 1};
  return {code, static_cast<unsigned>(next - begin)};
}

size_t Lexer::lineLength() const {
  size_t length = 0;
  while (length < rest.size() && !isLineBreak(decode(length).code))
    length += decode(length).bytes;
  return length;
}

size_t Lexer::nameEnd(size_t offset) const {
  while (offset < rest.size() && isNameCharacter(decode(offset).code))
    offset += decode(offset).bytes;
  return offset;
}

void Lexer::push(Tok kind, size_t bytes) {
  tokens.push_back({kind, rest.take_front(bytes)});
  rest = rest.drop_front(bytes);
}

void Lexer::skipBlanks() {
  while (!rest.empty()) {
    if (Character c = decode(0); isBlank(c.code))
      rest = rest.drop_front(c.bytes);
    else if (rest.starts_with("//"))
      rest = rest.drop_front(lineLength());
    else if (rest.starts_with("/*"))
      skipBlockComment();
    else
      return;
  }
}

void Lexer::skipBlockComment() {
  SMLoc start = here();
  size_t open = 0;
  do {
    if (rest.empty()) {
      diags.error(start,
                  "this comment is never closed (comments nest in WGSL)");
      return push(Tok::Invalid, 0);
    }
    if (rest.consume_front("/*"))
      ++open;
    else if (rest.consume_front("*/"))
      --open;
    else
      rest = rest.drop_front();
  } while (open);
}

void Lexer::lexToken() {
  if (llvm::isDigit(at(0)) || (at(0) == '.' && llvm::isDigit(at(1))))
    lexNumber();
  else if (isNameCharacter(decode(0).code))
    lexName();
  else if (at(0) == '"')
    lexString();
  else if (at(0) == '>' && closeTemplateList())
    push(Tok::TemplateEnd, 1);
  else if (!lexPunctuation())
    lexStray();
}

void Lexer::lexName() {
  StringRef name = rest.take_front(nameEnd(0));
  push(llvm::StringSwitch<Tok>(name)
#define KEYWORD(Name, spelling) .Case(spelling, Tok::Kw##Name)
#include "Syntax/Tokens.def"
           .Case("_", Tok::Underscore)
           .Default(Tok::Identifier),
       name.size());
}

/// Takes any suffix along, so that a wrong one gets a message of its own.
void Lexer::lexNumber() {
  bool hex = rest.starts_with_insensitive("0x");
  size_t end = hex ? 2 : 0;
  auto skipDigits = [&] {
    while (hex ? llvm::isHexDigit(at(end)) : llvm::isDigit(at(end)))
      ++end;
  };
  skipDigits();
  if (at(end) == '.') {
    ++end;
    skipDigits();
  }
  if (llvm::toLower(at(end)) == (hex ? 'p' : 'e') &&
      (at(end + 1) == '+' || at(end + 1) == '-') && llvm::isDigit(at(end + 2)))
    end += 2;
  push(Tok::Number, nameEnd(end));
}

void Lexer::lexString() {
  for (size_t end = 1; end < rest.size() && !isLineBreak(decode(end).code);
       end += at(end) == '\\' ? 2 : 1)
    if (at(end) == '"')
      return push(Tok::String, end + 1);
  diags.error(here(), "this string is not closed on its line");
  push(Tok::Invalid, lineLength());
}

bool Lexer::lexPunctuation() {
  static constexpr std::pair<llvm::StringLiteral, Tok> table[] = {
#define PUNCTUATION(Name, spelling) {spelling, Tok::Name},
#include "Syntax/Tokens.def"
  };
  for (auto [text, kind] : table) {
    if (text[0] != rest[0] || !rest.starts_with(text))
      continue;
    trackTemplateLists(kind);
    push(kind, text.size());
    return true;
  }
  return false;
}

void Lexer::lexStray() {
  Character c = decode(0);
  if (c.code == '#') {
    diags.error(here(), "WGSL has no preprocessor; expand " +
                            quote(rest.take_front(nameEnd(1))) + " first");
    return push(Tok::Invalid, lineLength());
  }
  std::string code = "U+" + llvm::utohexstr(c.code, false, 4);
  std::string shown = quote(rest.take_front(c.bytes));
  if (c.code == '?')
    diags.error(here(), "WGSL has no '?:' operator; write "
                        "'select(if_false, if_true, condition)'");
  else if (c.code == 0xa0)
    diags.error(here(), "unexpected no-break space (" + code + ")");
  else if (c.code == 0xfeff)
    diags.error(here(), "unexpected byte order mark inside the text");
  else if (!llvm::sys::unicode::isPrintable(c.code))
    diags.error(here(), "unexpected character " + code);
  else
    diags.error(here(), "unexpected character " + shown + " (" + code + ")");
  push(Tok::Invalid, c.bytes);
}

/// The specification reads `f(a < b, c > d)` as a template list on `a`, which
/// can only be an error. naga reads two comparisons, and so does this.
bool Lexer::closeTemplateList() {
  if (candidates.empty() || candidates.back().depth != depth)
    return false;
  size_t start = candidates.pop_back_val().token;
  StringRef name = tokens[start - 1].text;
  if (takesTemplateList(name)) {
    tokens[start].kind = Tok::TemplateStart;
    return true;
  }
  // `name<word>` is a misspelt type, which has a better message coming.
  if (tokens.size() - start > 2 && tokens[start].text.begin() != name.end())
    diags.lenient(tokens[start].loc(),
                  "WGSL takes this '<' and the next '>' for a template list; "
                  "put the comparison in parentheses");
  return false;
}

/// The specification's "template list discovery", on tokens.
void Lexer::trackTemplateLists(Tok kind) {
  auto dropInnermost = [&] {
    while (!candidates.empty() && candidates.back().depth >= depth)
      candidates.pop_back();
  };
  switch (kind) {
  case Tok::Less:
    if (!tokens.empty() && (tokens.back().kind == Tok::Identifier ||
                            tokens.back().kind == Tok::KwVar))
      candidates.push_back({tokens.size(), depth});
    break;
  case Tok::LeftParen:
  case Tok::LeftBracket:
    ++depth;
    break;
  case Tok::RightParen:
  case Tok::RightBracket:
    dropInnermost();
    depth -= depth > 0;
    break;
  case Tok::AmpAmp:
  case Tok::PipePipe:
    dropInnermost();
    break;
  case Tok::Equal:
  case Tok::Semicolon:
  case Tok::LeftBrace:
  case Tok::Colon:
    candidates.clear();
    depth = 0;
    break;
  default:
    break;
  }
}

} // namespace

std::vector<Token> tokenize(StringRef text, Diagnostics &diags) {
  return Lexer(text, diags).run();
}

StringRef spelling(Tok kind) {
  switch (kind) {
#define KEYWORD(Name, spelling)                                                \
  case Tok::Kw##Name:                                                          \
    return spelling;
#define PUNCTUATION(Name, spelling)                                            \
  case Tok::Name:                                                              \
    return spelling;
#include "Syntax/Tokens.def"
  default:
    return kind == Tok::TemplateEnd ? ">" : "";
  }
}

bool isKeyword(Tok kind) {
  return kind >= Tok::KwAlias && kind <= Tok::KwWhile;
}

bool isReservedWord(StringRef name) {
  static const llvm::StringSet<> words(
      llvm::from_range,
      llvm::split(
          "NULL Self abstract active alignas alignof as asm asm_fragment async "
          "attribute auto await become cast catch class co_await co_return "
          "co_yield coherent column_major common compile compile_fragment "
          "concept "
          "const_cast consteval constexpr constinit crate debugger decltype "
          "delete "
          "demote demote_to_helper do dynamic_cast enum explicit export "
          "extends "
          "extern external fallthrough filter final finally friend from "
          "fxgroup "
          "get goto groupshared highp impl implements import inline instanceof "
          "interface layout lowp macro macro_rules match mediump meta mod "
          "module "
          "move mut mutable namespace new nil noexcept noinline "
          "nointerpolation "
          "non_coherent noncoherent noperspective null nullptr of operator "
          "package "
          "packoffset partition pass patch pixelfragment precise precision "
          "premerge priv protected pub public readonly ref regardless register "
          "reinterpret_cast require resource restrict self set shared sizeof "
          "smooth snorm static static_assert static_cast std subroutine super "
          "target template this thread_local throw trait try type typedef "
          "typeid "
          "typename typeof union unless unorm unsafe unsized use using varying "
          "virtual volatile wgsl where with writeonly yield",
          ' '));
  return words.contains(name);
}

} // namespace coral::wgsl
