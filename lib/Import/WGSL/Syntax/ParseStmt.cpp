//===- ParseStmt.cpp - Statements -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Syntax/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace coral::wgsl {

BlockStmt *Parser::parseBlock() {
  Scope scope(*this);
  return parseBlockInScope();
}

/// `loop` is given for its body and for its continuing block, each of which may
/// end in a statement of its own kind.
BlockStmt *Parser::parseBlockInScope(LoopStmt *loop) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  auto *block = make<BlockStmt>(peek().loc());
  if (!checkNesting() || !parseAttributes(block->attributes) ||
      !expect(Tok::LeftBrace, "to open a block"))
    return nullptr;

  bool isContinuing = loop && loop->continuing;
  SmallVector<Stmt *> statements;
  while (!at(Tok::RightBrace) && !at(Tok::End) && !at(Tok::KwFn) &&
         !diags.isFull()) {
    size_t start = position;
    bool parsed = true;
    if (accept(Tok::Semicolon))
      continue;
    if (loop && !isContinuing && at(Tok::KwContinuing))
      parsed = parseContinuing(*loop);
    else if (isContinuing && at(Tok::KwBreak) && peek(1).kind == Tok::KwIf)
      parsed = parseBreakIf(*loop);
    else if (Stmt *statement = parseStatement())
      statements.push_back(statement);
    else
      parsed = false;
    if (!parsed)
      skipToStatement(start);
  }
  block->statements = arena.copy(statements);
  block->end = peek().loc();
  if (accept(Tok::RightBrace))
    return block;
  // One message is enough for all the blocks that are still open.
  if (tokens[position - 1].kind != Tok::Invalid)
    expected("'}' to close the block");
  tokens[position - 1].kind = Tok::Invalid;
  isHopeless = true;
  return nullptr;
}

/// Skips the statement that begins at `start`, with any blocks that it has.
void Parser::skipToStatement(size_t start) {
  if (at(Tok::End))
    return;
  size_t failure = position;
  bool inForHeader = tokens[start].kind == Tok::KwFor;
  unsigned braces = 0;
  for (position = start; !at(Tok::End) && !at(Tok::KwFn);) {
    if (at(Tok::RightBrace) && braces == 0)
      return;
    Tok kind = skipToken();
    braces += kind == Tok::LeftBrace;
    braces -= kind == Tok::RightBrace;
    bool ends = (kind == Tok::Semicolon && !inForHeader) ||
                (kind == Tok::RightBrace && !at(Tok::KwElse));
    if (ends && braces == 0 && position >= failure)
      return;
  }
}

bool Parser::parseContinuing(LoopStmt &loop) {
  // A placeholder tells parseBlockInScope which of the two blocks it is in.
  loop.continuing = make<BlockStmt>(take().loc());
  Scope scope(*this);
  if (!(loop.continuing = parseBlockInScope(&loop)))
    return false;
  if (!at(Tok::RightBrace))
    expected("'}', since 'continuing' comes last in a loop");
  return true;
}

bool Parser::parseBreakIf(LoopStmt &loop) {
  take();
  take();
  if (!(loop.breakIf = parseExpr()) || !expectSemicolon("after the condition"))
    return false;
  if (!at(Tok::RightBrace))
    expected("'}', since 'break if' comes last in 'continuing'");
  return true;
}

Stmt *Parser::parseStatement() {
  Stmt *statement;
  switch (peek().kind) {
  case Tok::At:
  case Tok::LeftBrace:
  case Tok::KwIf:
  case Tok::KwSwitch:
  case Tok::KwLoop:
  case Tok::KwWhile:
  case Tok::KwFor:
    return parseCompoundStatement();
  case Tok::KwBreak:
  case Tok::KwContinue:
  case Tok::KwDiscard:
  case Tok::KwReturn:
    statement = parseJump();
    break;
  case Tok::KwConstAssert: {
    auto *assertion = make<DeclStmt>(peek().loc());
    assertion->decl = parseAssertion();
    statement = assertion->decl ? assertion : nullptr;
    break;
  }
  default:
    statement = parseSimpleStatement();
  }
  return statement && expectSemicolon("after the statement") ? statement
                                                             : nullptr;
}

Stmt *Parser::parseCompoundStatement() {
  ArrayRef<Attribute> attributes;
  if (!parseAttributes(attributes))
    return nullptr;
  Stmt *statement = at(Tok::LeftBrace)  ? parseBlock()
                    : at(Tok::KwIf)     ? parseIf()
                    : at(Tok::KwSwitch) ? parseSwitch()
                    : at(Tok::KwLoop)   ? parseLoop()
                    : at(Tok::KwWhile)  ? parseWhile()
                    : at(Tok::KwFor) ? parseFor()
                                     : expected("a block after the attribute");
  if (statement)
    statement->attributes = attributes;
  return statement;
}

Stmt *Parser::parseJump() {
  const Token &keyword = take();
  if (keyword.kind == Tok::KwContinue)
    return make<ContinueStmt>(keyword.loc());
  if (keyword.kind == Tok::KwDiscard)
    return make<DiscardStmt>(keyword.loc());
  if (keyword.kind == Tok::KwBreak) {
    if (at(Tok::KwIf))
      return fail(keyword.loc(),
                  "'break if' belongs at the end of a 'continuing' block");
    return make<BreakStmt>(keyword.loc());
  }
  auto *statement = make<ReturnStmt>(keyword.loc());
  if (at(Tok::Semicolon) || at(Tok::RightBrace))
    return statement;
  return (statement->value = parseExpr()) ? statement : nullptr;
}

/// Parses what may also stand in the header of a `for`.
Stmt *Parser::parseSimpleStatement() {
  SMLoc loc = peek().loc();
  if (at(Tok::KwVar) || at(Tok::KwLet) || at(Tok::KwConst)) {
    auto *statement = make<DeclStmt>(loc);
    if (!(statement->decl = parseValueDecl()))
      return nullptr;
    declareLocal(*statement->decl);
    return statement;
  }
  if (accept(Tok::Underscore))
    return at(Tok::Equal) ? parseAssignment(nullptr)
                          : expected("'=' after '_'");
  if (!at(Tok::Identifier) && !at(Tok::Star) && !at(Tok::Amp) &&
      !at(Tok::LeftParen))
    return expected("a statement");

  Expr *target = parseUnary();
  if (!target)
    return nullptr;
  if (auto *call = dyn_cast<CallExpr>(target); call && !at(Tok::Equal)) {
    auto *statement = make<CallStmt>(loc);
    statement->call = call;
    return statement;
  }
  return parseAssignment(target);
}

static std::optional<BinaryOp> compoundOperator(Tok kind) {
  static constexpr std::pair<Tok, BinaryOp> table[] = {
      {Tok::PlusEqual, BinaryOp::Add},
      {Tok::PlusPlus, BinaryOp::Add},
      {Tok::MinusEqual, BinaryOp::Sub},
      {Tok::MinusMinus, BinaryOp::Sub},
      {Tok::StarEqual, BinaryOp::Mul},
      {Tok::SlashEqual, BinaryOp::Div},
      {Tok::PercentEqual, BinaryOp::Rem},
      {Tok::AmpEqual, BinaryOp::And},
      {Tok::PipeEqual, BinaryOp::Or},
      {Tok::CaretEqual, BinaryOp::Xor},
      {Tok::ShiftLeftEqual, BinaryOp::Shl},
      {Tok::ShiftRightEqual, BinaryOp::Shr}};
  for (auto [token, op] : table)
    if (token == kind)
      return op;
  return std::nullopt;
}

Stmt *Parser::parseAssignment(Expr *target) {
  auto *statement = make<AssignStmt>(peek().loc());
  statement->target = target;
  if (accept(Tok::Equal))
    return (statement->value = parseExpr()) ? statement : nullptr;

  std::optional<BinaryOp> op = compoundOperator(peek().kind);
  if (!op)
    return expected("an assignment or a call");
  auto *value = make<BinaryExpr>(statement->loc);
  value->op = *op;
  value->lhs = target;
  statement->value = value;
  if (accept(Tok::PlusPlus) || accept(Tok::MinusMinus)) {
    auto *one = make<LiteralExpr>(statement->loc);
    one->text = "1";
    value->rhs = one;
    statement->form = AssignStmt::Form::Increment;
    return statement;
  }
  take();
  statement->form = AssignStmt::Form::Compound;
  return (value->rhs = parseExpr()) ? statement : nullptr;
}

Stmt *Parser::parseIf() {
  auto *statement = make<IfStmt>(peek().loc());
  SmallVector<IfStmt::Clause> clauses;
  do {
    if (!accept(Tok::KwIf)) {
      if (!(statement->otherwise = parseBlock()))
        return nullptr;
      break;
    }
    Expr *condition = parseExpr();
    BlockStmt *body = condition ? parseBlock() : nullptr;
    if (!body)
      return nullptr;
    clauses.push_back({condition, body});
  } while (accept(Tok::KwElse));
  statement->clauses = arena.copy(clauses);
  return statement;
}

Stmt *Parser::parseSwitch() {
  auto *statement = make<SwitchStmt>(take().loc());
  ArrayRef<Attribute> bodyAttributes;
  if (!(statement->selector = parseExpr()) ||
      !parseAttributes(bodyAttributes) ||
      !expect(Tok::LeftBrace, "after the selector"))
    return nullptr;
  SmallVector<SwitchStmt::Clause> clauses;
  while (!accept(Tok::RightBrace))
    if (!parseSwitchClause(clauses.emplace_back()))
      return nullptr;
  statement->clauses = arena.copy(clauses);
  if (bodyAttributes.empty())
    return statement;
  // The body's attributes reach as far as those of a block around the switch.
  auto *inner = make<BlockStmt>(statement->loc);
  inner->statements = arena.copy(std::array<Stmt *, 1>{statement});
  inner->attributes = bodyAttributes;
  auto *outer = make<BlockStmt>(statement->loc);
  outer->statements = arena.copy(std::array<Stmt *, 1>{inner});
  return outer;
}

bool Parser::parseSwitchClause(SwitchStmt::Clause &clause) {
  if (at(Tok::KwDefault)) {
    clause.defaultLoc = take().loc();
  } else if (accept(Tok::KwCase)) {
    SmallVector<Expr *> values;
    do {
      if (at(Tok::KwDefault) && !clause.defaultLoc.isValid())
        clause.defaultLoc = take().loc();
      else if (!values.emplace_back(parseExpr()))
        return false;
    } while (accept(Tok::Comma) && !at(Tok::Colon) && !at(Tok::LeftBrace));
    clause.values = arena.copy(values);
  } else {
    expected("'case', 'default' or '}'");
    return false;
  }
  accept(Tok::Colon);
  return (clause.body = parseBlock()) != nullptr;
}

Stmt *Parser::parseLoop() {
  auto *loop = make<LoopStmt>(take().loc());
  Scope scope(*this);
  return (loop->body = parseBlockInScope(loop)) ? loop : nullptr;
}

Stmt *Parser::parseWhile() {
  auto *loop = make<LoopStmt>(take().loc());
  return (loop->condition = parseExpr()) && (loop->body = parseBlock())
             ? loop
             : nullptr;
}

Stmt *Parser::parseFor() {
  auto *loop = make<LoopStmt>(take().loc());
  Scope scope(*this);
  bool parsed =
      expect(Tok::LeftParen, "after 'for'") &&
      (at(Tok::Semicolon) || (loop->init = parseSimpleStatement())) &&
      expect(Tok::Semicolon, "after the loop's first part") &&
      (at(Tok::Semicolon) || (loop->condition = parseExpr())) &&
      expect(Tok::Semicolon, "after the loop's condition") &&
      (at(Tok::RightParen) || (loop->continuing = parseSimpleStatement())) &&
      expect(Tok::RightParen, "after the loop's update") &&
      (loop->body = parseBlock());
  if (parsed && llvm::isa_and_present<DeclStmt>(loop->continuing))
    return fail(loop->continuing->loc,
                "a loop's update cannot be a declaration");
  return parsed ? loop : nullptr;
}

} // namespace coral::wgsl
