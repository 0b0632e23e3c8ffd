//===- Parser.h - PTX's grammar -------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// After the first fault every token is the end, so that each loop stops and no
// caller has to check.

#ifndef CORAL_LIB_IMPORT_PTX_PARSER_H
#define CORAL_LIB_IMPORT_PTX_PARSER_H

#include "Lexer.h"

#include "llvm/ADT/Twine.h"

namespace coral::ptx {

/// The parser of operands and constant expressions, on which that of
/// declarations builds.
class OperandParser {
public:
  OperandParser(llvm::StringRef text, Diagnostic &error)
      : lexer(text), error(error) {
    advance();
  }

  bool hasFailed() const { return failed; }

protected:
  /// Bounds the recursion of the parser and of all that walks its result.
  static constexpr unsigned deepest = 64;

  Token advance();
  Token peek() const { return Lexer(lexer).next(); }
  bool accept(llvm::StringRef symbol);
  bool acceptDotted(llvm::StringRef word);
  void expect(llvm::StringRef symbol);
  llvm::StringRef expect(Token::Kind kind, llvm::StringRef what);
  void fail(Location location, const llvm::Twine &message);
  void failExpecting(const llvm::Twine &what);

  Operand parseOperand(unsigned depth = 0);
  /// The operands before `closer`, and that symbol.
  std::vector<Operand> parseOperands(llvm::StringRef closer,
                                     unsigned depth = 0);
  /// A literal of at most `most`.
  uint64_t parseCount(uint64_t most = UINT32_MAX);

  Token token;

private:
  /// A folded expression.
  struct Term : Operand {
    bool isUnsigned = false;
  };

  Term parseExpression(unsigned depth);
  Term parseBinary(unsigned precedence, unsigned depth);
  Term parseUnary(unsigned depth);
  Term parseName(unsigned depth);
  Term parseNumber();
  Term fold(Token op, Term left, const Term &right);

  Lexer lexer;
  Diagnostic &error;
  bool failed = false;
};

} // namespace coral::ptx

#endif // CORAL_LIB_IMPORT_PTX_PARSER_H
