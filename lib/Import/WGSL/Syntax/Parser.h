//===- Parser.h - Tokens to a syntax tree ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Recursive descent. A function that fails has reported why and returns null;
// parsing resumes at the next statement or declaration.

#ifndef CORAL_LIB_IMPORT_WGSL_SYNTAX_PARSER_H
#define CORAL_LIB_IMPORT_WGSL_SYNTAX_PARSER_H

#include "Syntax/AST.h"
#include "Syntax/Lexer.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace coral::wgsl {

/// Returns nothing if syntax errors leave too little to check.
std::optional<Module> parse(StringRef text, Arena &arena, Diagnostics &diags);

class Parser {
public:
  Parser(StringRef text, Arena &arena, Diagnostics &diags);

  std::optional<Module> parseModule();

private:
  /// While it lives, new local names go into a scope of their own.
  class Scope {
  public:
    explicit Scope(Parser &parser);
    ~Scope();

  private:
    Parser &parser;
    size_t outerStart;
  };

  struct Local {
    Decl *decl;
    /// The position in `locals` of the one that this hides, or -1.
    ptrdiff_t hidden;
  };

  // Parser.cpp
  const Token &peek(size_t ahead = 0) const;
  bool at(Tok kind) const { return peek().kind == kind; }
  const Token &take();
  bool accept(Tok kind);
  bool expect(Tok kind, const Twine &where);
  bool expectSemicolon(const Twine &where);
  std::nullptr_t expected(const Twine &what);
  std::nullptr_t fail(SMLoc loc, const Twine &message);
  bool checkNesting();
  Tok skipToken();
  bool parseList(Tok close, const Twine &where,
                 llvm::function_ref<bool()> parseItem);
  bool parseDeclaredName(Decl &decl, const Twine &what);
  void declareLocal(Decl &decl);
  void bind(NameExpr &name);
  template <typename T>
  T *make(SMLoc loc) {
    return arena.make(T(loc));
  }

  // ParseDecl.cpp
  bool parseDirective();
  bool parseAttributes(ArrayRef<Attribute> &attributes);
  bool parseWords(Tok close, ArrayRef<Expr *> &words);
  Decl *parseGlobal();
  ValueDecl *parseValueDecl();
  ValueDecl *parseTypedName(ValueDecl::Form form, const Twine &what);
  Decl *parseFunction();
  Decl *parseStruct();
  Decl *parseAlias();
  Decl *parseAssertion();
  void skipToGlobal(size_t start);

  // ParseStmt.cpp
  BlockStmt *parseBlock();
  BlockStmt *parseBlockInScope(LoopStmt *loop = nullptr);
  bool parseContinuing(LoopStmt &loop);
  bool parseBreakIf(LoopStmt &loop);
  Stmt *parseStatement();
  Stmt *parseCompoundStatement();
  Stmt *parseJump();
  Stmt *parseSimpleStatement();
  Stmt *parseAssignment(Expr *target);
  Stmt *parseIf();
  Stmt *parseSwitch();
  bool parseSwitchClause(SwitchStmt::Clause &clause);
  Stmt *parseLoop();
  Stmt *parseWhile();
  Stmt *parseFor();
  void skipToStatement(size_t start);

  // ParseExpr.cpp
  Expr *parseExpr(unsigned leastPrecedence = 0);
  void checkMixing(const BinaryExpr &expr);
  Expr *parseUnary();
  Expr *parsePostfix(Expr *base);
  Expr *parsePrimary();
  NameExpr *parseName();
  Expr *parseType();
  bool parseArguments(Tok close, ArrayRef<Expr *> &args);
  void takeOperator();

  Arena &arena;
  Diagnostics &diags;
  std::vector<Token> tokens;
  size_t position = 0;
  unsigned nesting = 0;
  Module module;
  /// Set by errors whose reach is unknown, such as a missing brace.
  bool isHopeless = false;

  SmallVector<Local> locals;
  llvm::DenseMap<StringRef, ptrdiff_t> visibleLocals;
  size_t scopeStart = 0;
  /// The names in the current global that no local explains.
  SmallVector<NameExpr *> references;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SYNTAX_PARSER_H
