//===- ParseDecl.cpp - Directives, attributes and declarations ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Syntax/Parser.h"

namespace coral::wgsl {

static bool startsDirective(Tok kind) {
  return kind == Tok::KwEnable || kind == Tok::KwRequires ||
         kind == Tok::KwDiagnostic;
}

std::optional<Module> Parser::parseModule() {
  while (!at(Tok::End) && !diags.isFull()) {
    size_t start = position;
    if (accept(Tok::Semicolon))
      continue;
    if (startsDirective(peek().kind)) {
      if (!parseDirective())
        skipToGlobal(start);
      continue;
    }
    references.clear();
    Decl *decl = parseGlobal();
    if (!decl) {
      skipToGlobal(start);
      continue;
    }
    decl->isGlobal = true;
    decl->references = arena.copy(references);
    module.decls.push_back(decl);
  }
  if (isHopeless || diags.isFull())
    return std::nullopt;
  return std::move(module);
}

/// Skips the declaration that begins at `start`.
void Parser::skipToGlobal(size_t start) {
  size_t failure = position;
  unsigned braces = 0;
  for (position = start; !at(Tok::End);) {
    bool isLine = peek().text.starts_with("#");
    Tok kind = skipToken();
    braces += kind == Tok::LeftBrace;
    braces -= kind == Tok::RightBrace && braces > 0;
    if (position < failure)
      continue;
    if (braces == 0 &&
        (isLine || kind == Tok::Semicolon || kind == Tok::RightBrace))
      return;
    if (braces > 0 && at(Tok::KwFn)) {
      isHopeless = true;
      return;
    }
  }
}

bool Parser::parseDirective() {
  const Token &keyword = take();
  Attribute directive{keyword.text, keyword.loc(), {}};
  // Hosts put library text in front of shaders that start with a directive.
  if (!module.decls.empty())
    diags.lenient(keyword.loc(),
                  quote(keyword.text) + " must come before all declarations");
  bool parsed = keyword.kind == Tok::KwDiagnostic
                    ? expect(Tok::LeftParen, "after 'diagnostic'") &&
                          parseWords(Tok::RightParen, directive.args) &&
                          expectSemicolon("after the directive")
                    : parseWords(Tok::Semicolon, directive.args);
  if (parsed)
    module.directives.push_back(directive);
  return parsed;
}

/// Parses a list of words whose meaning no declaration can change.
bool Parser::parseWords(Tok close, ArrayRef<Expr *> &words) {
  SmallVector<Expr *> parsed;
  bool complete = parseList(close, "after the name", [&] {
    if (!at(Tok::Identifier)) {
      expected("a name");
      return false;
    }
    auto *word = make<NameExpr>(peek().loc());
    word->name = take().text;
    if (at(Tok::Period) && peek(1).kind == Tok::Identifier) {
      take();
      word->name = {word->name.begin(),
                    size_t(take().text.end() - word->name.begin())};
    }
    parsed.push_back(word);
    return true;
  });
  words = arena.copy(parsed);
  return complete;
}

bool Parser::parseAttributes(ArrayRef<Attribute> &attributes) {
  SmallVector<Attribute> parsed;
  while (at(Tok::At)) {
    SMLoc loc = take().loc();
    if (!at(Tok::Identifier) && !at(Tok::KwDiagnostic) && !at(Tok::KwConst)) {
      expected("the name of an attribute");
      return false;
    }
    Attribute attribute{take().text, loc, {}};
    bool takesWords = llvm::is_contained(
        {"builtin", "diagnostic", "fma", "interpolate"}, attribute.name);
    if (accept(Tok::LeftParen) &&
        !(takesWords ? parseWords(Tok::RightParen, attribute.args)
                     : parseArguments(Tok::RightParen, attribute.args)))
      return false;
    parsed.push_back(attribute);
  }
  attributes = arena.copy(parsed);
  return true;
}

Decl *Parser::parseGlobal() {
  ArrayRef<Attribute> attributes;
  if (!parseAttributes(attributes))
    return nullptr;
  Decl *decl;
  switch (peek().kind) {
  case Tok::KwFn:
    decl = parseFunction();
    break;
  case Tok::KwStruct:
    decl = parseStruct();
    break;
  case Tok::KwAlias:
    decl = parseAlias();
    break;
  case Tok::KwConstAssert:
    decl = parseAssertion();
    break;
  case Tok::KwVar:
  case Tok::KwConst:
  case Tok::KwOverride:
    decl = parseValueDecl();
    break;
  case Tok::KwLet:
    return fail(peek().loc(), "'let' belongs in a function; write 'const'");
  case Tok::RightBrace:
    // The function before it has ended too soon.
    isHopeless = true;
    [[fallthrough]];
  default:
    return expected("a declaration");
  }
  if (!decl || (!isa<FunctionDecl, StructDecl>(decl) &&
                !expectSemicolon("after the declaration")))
    return nullptr;
  decl->attributes = attributes;
  return decl;
}

ValueDecl *Parser::parseValueDecl() {
  using Form = ValueDecl::Form;
  const Token &keyword = take();
  auto *decl = make<ValueDecl>(keyword.loc());
  decl->form = keyword.kind == Tok::KwVar     ? Form::Var
               : keyword.kind == Tok::KwLet   ? Form::Let
               : keyword.kind == Tok::KwConst ? Form::Const
                                              : Form::Override;
  if (accept(Tok::TemplateStart) &&
      !parseWords(Tok::TemplateEnd, decl->templateArgs))
    return nullptr;
  if (!parseDeclaredName(*decl,
                         decl->form == Form::Var ? "a variable" : "a value"))
    return nullptr;
  if (accept(Tok::Colon) && !(decl->typeExpr = parseType()))
    return nullptr;
  if (accept(Tok::Equal))
    return (decl->init = parseExpr()) ? decl : nullptr;
  if (decl->form == Form::Let || decl->form == Form::Const)
    return expected("'=' and the value of " + quote(decl->name));
  return decl;
}

ValueDecl *Parser::parseTypedName(ValueDecl::Form form, const Twine &what) {
  auto *decl = make<ValueDecl>(peek().loc());
  decl->form = form;
  bool parsed = parseAttributes(decl->attributes) &&
                parseDeclaredName(*decl, what) &&
                expect(Tok::Colon, "and a type after the name") &&
                (decl->typeExpr = parseType());
  return parsed ? decl : nullptr;
}

Decl *Parser::parseFunction() {
  auto *function = make<FunctionDecl>(take().loc());
  SmallVector<ValueDecl *> params;
  auto parseParam = [&] {
    return params.emplace_back(parseTypedName(ValueDecl::Form::Parameter,
                                              "a parameter")) != nullptr;
  };
  if (!parseDeclaredName(*function, "a function") ||
      !expect(Tok::LeftParen, "after the function's name") ||
      !parseList(Tok::RightParen, "after the parameter", parseParam))
    return nullptr;
  function->params = arena.copy(params);
  if (accept(Tok::Arrow) && !(parseAttributes(function->returnAttributes) &&
                              (function->returnType = parseType())))
    return nullptr;

  Scope scope(*this);
  for (ValueDecl *param : params)
    declareLocal(*param);
  function->body = parseBlockInScope();
  return function->body ? function : nullptr;
}

Decl *Parser::parseStruct() {
  auto *decl = make<StructDecl>(take().loc());
  SmallVector<ValueDecl *> members;
  auto parseMember = [&] {
    return members.emplace_back(
               parseTypedName(ValueDecl::Form::Member, "a member")) != nullptr;
  };
  if (!parseDeclaredName(*decl, "a struct") ||
      !expect(Tok::LeftBrace, "after the struct's name") ||
      !parseList(Tok::RightBrace, "after the member", parseMember))
    return nullptr;
  if (members.empty())
    return fail(decl->loc, "a struct needs at least one member");
  decl->members = arena.copy(members);
  return decl;
}

Decl *Parser::parseAlias() {
  auto *decl = make<AliasDecl>(take().loc());
  bool parsed = parseDeclaredName(*decl, "a type") &&
                expect(Tok::Equal, "after the name") &&
                (decl->typeExpr = parseType());
  return parsed ? decl : nullptr;
}

Decl *Parser::parseAssertion() {
  auto *decl = make<AssertionDecl>(take().loc());
  return (decl->condition = parseExpr()) ? decl : nullptr;
}

} // namespace coral::wgsl
