//===- Parser.cpp - The parser's cursor and scopes ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Syntax/Parser.h"

#include "Limits.h"

namespace coral::wgsl {

std::optional<Module> parse(StringRef text, Arena &arena, Diagnostics &diags) {
  return Parser(text, arena, diags).parseModule();
}

Parser::Parser(StringRef text, Arena &arena, Diagnostics &diags)
    : arena(arena), diags(diags), tokens(tokenize(text, diags)) {}

const Token &Parser::peek(size_t ahead) const {
  return tokens[std::min(position + ahead, tokens.size() - 1)];
}

const Token &Parser::take() {
  const Token &token = peek();
  position += token.kind != Tok::End;
  return token;
}

bool Parser::accept(Tok kind) {
  if (!at(kind))
    return false;
  take();
  return true;
}

std::nullptr_t Parser::fail(SMLoc loc, const Twine &message) {
  diags.error(loc, message);
  return nullptr;
}

std::nullptr_t Parser::expected(const Twine &what) {
  if (at(Tok::Invalid))
    return nullptr;
  if (!at(Tok::End))
    return fail(peek().loc(),
                "expected " + what + ", but found " + quote(peek().text));
  // An open comment or a refusal explains an early end better.
  if (position == 0 || tokens[position - 1].kind == Tok::Invalid)
    return nullptr;
  return fail(tokens[position - 1].endLoc(),
              "expected " + what + ", but the file ends here");
}

bool Parser::expect(Tok kind, const Twine &where) {
  if (accept(kind))
    return true;
  expected(quote(spelling(kind)) + " " + where);
  return false;
}

/// A semicolon that is missing at the end of a line is reported there, and
/// parsing goes on as if it were present.
bool Parser::expectSemicolon(const Twine &where) {
  if (accept(Tok::Semicolon))
    return true;
  const Token &last = tokens[position - 1];
  StringRef gap(last.text.end(), peek().text.begin() - last.text.end());
  if (at(Tok::Invalid) || !(gap.contains('\n') || at(Tok::RightBrace)))
    return expect(Tok::Semicolon, where);
  fail(last.endLoc(), "expected ';' " + where);
  return true;
}

/// Gives up on the whole file at the limit, since what follows is as deep.
bool Parser::checkNesting() {
  if (nesting <= limits::nesting)
    return true;
  fail(peek().loc(), "nesting is deeper than the limit of " +
                         Twine(limits::nesting) + " levels");
  isHopeless = true;
  position = tokens.size() - 1;
  tokens[position - 1].kind = Tok::Invalid;
  return false;
}

Tok Parser::skipToken() {
  const Token &token = take();
  module.hasHoles = true;
  if (token.kind == Tok::Identifier)
    module.skippedNames.insert(token.text);
  // A preprocessor's line might have declared anything.
  isHopeless |= token.text.starts_with("#");
  // The semicolon in Rust's `[T; N]` ends nothing.
  if (token.kind == Tok::Semicolon && peek(1).kind == Tok::RightBracket)
    return Tok::Invalid;
  return token.kind;
}

/// Parses `item, item, close`, where the last comma is optional.
bool Parser::parseList(Tok close, const Twine &where,
                       llvm::function_ref<bool()> parseItem) {
  while (!accept(close)) {
    if (!parseItem())
      return false;
    if (!accept(Tok::Comma) && !at(close)) {
      expected("',' or " + quote(spelling(close)) + " " + where);
      return false;
    }
  }
  return true;
}

bool Parser::parseDeclaredName(Decl &decl, const Twine &what) {
  if (isKeyword(peek().kind)) {
    fail(peek().loc(),
         quote(peek().text) + " is a keyword and cannot name " + what);
    take();
    return false;
  }
  if (!at(Tok::Identifier)) {
    expected("the name of " + what);
    return false;
  }
  decl.loc = peek().loc();
  decl.name = take().text;
  if (decl.name == "mut" && at(Tok::Identifier)) {
    fail(decl.loc, "WGSL has no 'let mut'; write 'var'");
    return false;
  }
  if (isReservedWord(decl.name))
    diags.error(decl.loc, quote(decl.name) +
                              " is a reserved word and cannot name " + what);
  else if (decl.name.starts_with("__"))
    diags.error(decl.loc, "a name must not start with two underscores");
  return true;
}

Parser::Scope::Scope(Parser &parser)
    : parser(parser),
      outerStart(std::exchange(parser.scopeStart, parser.locals.size())) {}

Parser::Scope::~Scope() {
  while (parser.locals.size() > parser.scopeStart) {
    Local local = parser.locals.pop_back_val();
    parser.visibleLocals[local.decl->name] = local.hidden;
  }
  parser.scopeStart = outerStart;
}

void Parser::declareLocal(Decl &decl) {
  ptrdiff_t &visible = visibleLocals.try_emplace(decl.name, -1).first->second;
  if (visible >= static_cast<ptrdiff_t>(scopeStart))
    diags.error(decl.loc, "redeclaration of " + quote(decl.name))
        .note(locals[visible].decl->loc, "the first declaration is here");
  locals.push_back({&decl, visible});
  visible = locals.size() - 1;
}

void Parser::bind(NameExpr &name) {
  ptrdiff_t visible = visibleLocals.lookup_or(name.name, -1);
  if (visible >= 0)
    name.decl = locals[visible].decl;
  else
    references.push_back(&name);
}

} // namespace coral::wgsl
