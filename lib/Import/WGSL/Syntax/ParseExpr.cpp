//===- ParseExpr.cpp - Expressions and types ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// WGSL leaves many pairs of operators without a precedence and demands
// parentheses. naga gives them C's, and shaders rely on it; so does this
// parser, with a warning.

#include "Syntax/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace coral::wgsl {
namespace {

struct Operator {
  Tok token;
  BinaryOp op;
  unsigned precedence;
};

constexpr Operator operators[] = {{Tok::Star, BinaryOp::Mul, 9},
                                  {Tok::Slash, BinaryOp::Div, 9},
                                  {Tok::Percent, BinaryOp::Rem, 9},
                                  {Tok::Plus, BinaryOp::Add, 8},
                                  {Tok::Minus, BinaryOp::Sub, 8},
                                  {Tok::MinusMinus, BinaryOp::Sub, 8},
                                  {Tok::ShiftLeft, BinaryOp::Shl, 7},
                                  {Tok::ShiftRight, BinaryOp::Shr, 7},
                                  {Tok::Less, BinaryOp::Lt, 6},
                                  {Tok::LessEqual, BinaryOp::Le, 6},
                                  {Tok::Greater, BinaryOp::Gt, 6},
                                  {Tok::GreaterEqual, BinaryOp::Ge, 6},
                                  {Tok::EqualEqual, BinaryOp::Eq, 5},
                                  {Tok::BangEqual, BinaryOp::Ne, 5},
                                  {Tok::Amp, BinaryOp::And, 4},
                                  {Tok::Caret, BinaryOp::Xor, 3},
                                  {Tok::Pipe, BinaryOp::Or, 2},
                                  {Tok::AmpAmp, BinaryOp::LogicalAnd, 1},
                                  {Tok::PipePipe, BinaryOp::LogicalOr, 0}};

const Operator *findOperator(Tok token) {
  const Operator *found = llvm::find_if(
      operators, [&](const Operator &row) { return row.token == token; });
  return found == std::end(operators) ? nullptr : found;
}

/// Whether WGSL's grammar lets an `inner` expression be a bare operand of
/// `outer`, given that C's precedence put it there.
bool mayMix(BinaryOp outer, BinaryOp inner) {
  if (isBitwise(outer))
    return inner == outer;
  if (isShortCircuit(outer))
    return inner == outer || !(isShortCircuit(inner) || isBitwise(inner));
  if (isComparison(outer))
    return !isComparison(inner);
  return !isShift(outer);
}

std::optional<UnaryOp> unaryOperator(Tok token) {
  switch (token) {
  case Tok::Minus:
  case Tok::MinusMinus:
    return UnaryOp::Negate;
  case Tok::Bang:
    return UnaryOp::Not;
  case Tok::Tilde:
    return UnaryOp::Complement;
  case Tok::Amp:
    return UnaryOp::AddressOf;
  case Tok::Star:
    return UnaryOp::Dereference;
  default:
    return std::nullopt;
  }
}

} // namespace

/// In an expression, `--` is two operators.
void Parser::takeOperator() {
  if (at(Tok::MinusMinus))
    tokens[position] = {Tok::Minus, peek().text.drop_front()};
  else
    take();
}

Expr *Parser::parseExpr(unsigned leastPrecedence) {
  Expr *lhs = parseUnary();
  while (lhs) {
    const Operator *next = findOperator(peek().kind);
    if (!next || next->precedence < leastPrecedence)
      break;
    auto *binary = make<BinaryExpr>(peek().loc());
    takeOperator();
    llvm::SaveAndRestore deeper(nesting, nesting + 1);
    binary->op = next->op;
    binary->lhs = lhs;
    if (!(binary->rhs = parseExpr(next->precedence + 1)))
      return nullptr;
    checkMixing(*binary);
    lhs = binary;
  }
  return lhs;
}

void Parser::checkMixing(const BinaryExpr &expr) {
  for (const Expr *operand : {expr.lhs, expr.rhs}) {
    const auto *inner = dyn_cast<BinaryExpr>(operand);
    if (!inner || inner->parenthesized || mayMix(expr.op, inner->op))
      continue;
    diags
        .lenient(expr.loc, "mixing " + quote(spelling(inner->op)) + " and " +
                               quote(spelling(expr.op)) + " needs parentheses")
        .note(inner->loc, "as in C, this " + quote(spelling(inner->op)) +
                              " is taken first");
    return;
  }
}

Expr *Parser::parseUnary() {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (!checkNesting())
    return nullptr;
  if (at(Tok::PlusPlus))
    return fail(peek().loc(),
                "'++' is a statement in WGSL, and follows its variable");
  std::optional<UnaryOp> op = unaryOperator(peek().kind);
  if (!op)
    return parsePostfix(parsePrimary());
  auto *unary = make<UnaryExpr>(peek().loc());
  takeOperator();
  unary->op = *op;
  return (unary->operand = parseUnary()) ? unary : nullptr;
}

Expr *Parser::parsePostfix(Expr *base) {
  // Each step makes the tree deeper; the caller restores `nesting`.
  for (; base && (at(Tok::LeftBracket) || at(Tok::Period)); ++nesting) {
    if (!checkNesting())
      return nullptr;
    if (at(Tok::LeftBracket)) {
      auto *index = make<IndexExpr>(take().loc());
      index->base = base;
      if (!(index->index = parseExpr()) ||
          !expect(Tok::RightBracket, "after the index"))
        return nullptr;
      base = index;
      continue;
    }
    take();
    if (!at(Tok::Identifier))
      return expected("the name of a member");
    auto *member = make<MemberExpr>(peek().loc());
    member->base = base;
    member->name = take().text;
    base = member;
  }
  return base;
}

Expr *Parser::parsePrimary() {
  if (at(Tok::Number) || at(Tok::KwTrue) || at(Tok::KwFalse)) {
    auto *literal = make<LiteralExpr>(peek().loc());
    literal->text = take().text;
    return literal;
  }
  if (accept(Tok::LeftParen)) {
    Expr *inner = parseExpr();
    if (!inner || !expect(Tok::RightParen, "after the expression"))
      return nullptr;
    inner->parenthesized = true;
    return inner;
  }
  if (at(Tok::LeftBracket))
    return fail(peek().loc(), "WGSL writes an array as 'array(a, b, c)'");
  if (at(Tok::String))
    return fail(peek().loc(),
                "WGSL has no strings, except for the format of 'debugPrintf'");
  if (!at(Tok::Identifier))
    return expected("an expression");

  NameExpr *name = parseName();
  if (!name || !accept(Tok::LeftParen))
    return name;
  auto *call = make<CallExpr>(name->loc);
  call->callee = name;
  if (name->name == "debugPrintf" && at(Tok::String)) {
    call->format = take().text;
    if (!at(Tok::RightParen) && !expect(Tok::Comma, "after the format"))
      return nullptr;
  }
  const char *start = peek().text.begin();
  if (!parseArguments(Tok::RightParen, call->args))
    return nullptr;
  call->text = StringRef(start, tokens[position - 1].text.begin() - start);
  return call;
}

NameExpr *Parser::parseName() {
  auto *name = make<NameExpr>(peek().loc());
  name->name = take().text;
  bind(*name);
  if (!accept(Tok::TemplateStart))
    return name;
  if (at(Tok::TemplateEnd))
    return expected("a template argument");
  return parseArguments(Tok::TemplateEnd, name->templateArgs) ? name : nullptr;
}

Expr *Parser::parseType() {
  if (at(Tok::LeftBracket))
    return fail(peek().loc(), "WGSL writes an array type as 'array<T, N>'");
  if (!at(Tok::Identifier))
    return expected("a type");
  NameExpr *name = parseName();
  if (!name || !at(Tok::Less))
    return name;
  static constexpr StringRef generators[] = {"vec2",   "vec3", "vec4",  "array",
                                             "atomic", "ptr",  "mat4x4"};
  if (llvm::is_contained(generators, name->name))
    return fail(peek().loc(), "this '<' has no matching '>'");
  return fail(name->loc,
              quote(name->name) + " takes no template list" +
                  Speller(name->name).considerAll(generators).hint());
}

bool Parser::parseArguments(Tok close, ArrayRef<Expr *> &args) {
  SmallVector<Expr *> parsed;
  if (!parseList(close, "after the argument",
                 [&] { return parsed.emplace_back(parseExpr()) != nullptr; }))
    return false;
  args = arena.copy(parsed);
  return true;
}

} // namespace coral::wgsl
