//===- AST.cpp - The syntax tree of a WGSL module -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Syntax/AST.h"

namespace coral::wgsl {

SMLoc Expr::begin() const {
  const Expr *first = this;
  while (true) {
    if (const auto *binary = dyn_cast<BinaryExpr>(first))
      first = binary->lhs;
    else if (const auto *index = dyn_cast<IndexExpr>(first))
      first = index->base;
    else if (const auto *member = dyn_cast<MemberExpr>(first))
      first = member->base;
    else
      return first->loc;
  }
}

StringRef spelling(UnaryOp op) {
  static constexpr StringRef spellings[] = {"-", "!", "~", "&", "*"};
  return spellings[static_cast<int>(op)];
}

StringRef spelling(BinaryOp op) {
  static constexpr StringRef spellings[] = {
      "+", "-",  "*",  "/", "%",  "<<", ">>", "&",  "|",
      "^", "==", "!=", "<", "<=", ">",  ">=", "&&", "||"};
  return spellings[static_cast<int>(op)];
}

const Attribute *findAttribute(ArrayRef<Attribute> attributes, StringRef name) {
  for (const Attribute &attribute : attributes)
    if (attribute.name == name)
      return &attribute;
  return nullptr;
}

} // namespace coral::wgsl
