//===- AST.h - The syntax tree of a WGSL module ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The parser builds the tree and binds local names. The resolver fills in the
// fields marked "resolved". Nodes live in an arena and own nothing.

#ifndef CORAL_LIB_IMPORT_WGSL_SYNTAX_AST_H
#define CORAL_LIB_IMPORT_WGSL_SYNTAX_AST_H

#include "Diagnostics.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/Casting.h"

#include <array>
#include <optional>

namespace coral::wgsl {

using llvm::ArrayRef;
using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_if_present;
using llvm::isa;
using llvm::SmallVector;

struct Constant;
struct Decl;
struct Type;
struct ValueDecl;
enum class Builtin : uint8_t;
enum class BuiltinValue : uint8_t;

class Arena {
public:
  template <typename T>
  T *make(T node) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocator) T(node);
  }
  template <typename Range>
  auto copy(const Range &items) {
    return ArrayRef(items).copy(allocator);
  }

private:
  llvm::BumpPtrAllocator allocator;
};

/// Gives a node its kind, and LLVM-style casts.
template <typename Base, typename Base::Kind K>
struct Node : Base {
  explicit Node(SMLoc loc) {
    this->kind = K;
    this->loc = loc;
  }
  static bool classof(const Base *node) { return node->kind == K; }
};

//===----------------------------------------------------------------------===//
// Expressions. As in WGSL's grammar, types are expressions too.
//===----------------------------------------------------------------------===//

/// When the value of an expression becomes known.
enum class Stage : uint8_t { Const, Override, Runtime };

struct Expr {
  enum class Kind : uint8_t {
    Literal,
    Name,
    Call,
    Unary,
    Binary,
    Index,
    Member
  };

  Kind kind;
  bool parenthesized = false;
  /// Resolved.
  Stage stage = Stage::Runtime;
  /// The operator, if there is one.
  SMLoc loc;

  /// Resolved; null after an error.
  const Type *type = nullptr;
  /// Resolved: for a reference, the type that its address has.
  const Type *address = nullptr;
  /// Resolved: the value, unless `stage` is Runtime. Override values are
  /// compiled in.
  const Constant *constant = nullptr;
  /// Resolved: the variable or pointer parameter that a reference or a pointer
  /// leads into.
  ValueDecl *root = nullptr;
  /// Resolved: a literal in this f32 value that lost digits on becoming f32.
  const Expr *roundedLiteral = nullptr;

  /// Where the expression's text starts.
  SMLoc begin() const;
};

struct LiteralExpr : Node<Expr, Expr::Kind::Literal> {
  using Node::Node;
  StringRef text;
};

struct NameExpr : Node<Expr, Expr::Kind::Name> {
  using Node::Node;
  StringRef name;
  ArrayRef<Expr *> templateArgs;
  /// Null for a predeclared or an unknown name.
  Decl *decl = nullptr;
};

struct CallExpr : Node<Expr, Expr::Kind::Call> {
  using Node::Node;
  enum class Target : uint8_t { Function, Builtin, Constructor, Bitcast };

  NameExpr *callee = nullptr;
  /// A string before the arguments, as it is written.
  StringRef format;
  ArrayRef<Expr *> args;
  /// The source of the arguments. Resolved: for `debugPrintf`, C's format.
  StringRef text;
  /// Resolved.
  Target target = Target::Function;
  Builtin builtin{};
};

enum class UnaryOp : uint8_t {
  Negate,
  Not,
  Complement,
  AddressOf,
  Dereference
};

struct UnaryExpr : Node<Expr, Expr::Kind::Unary> {
  using Node::Node;
  UnaryOp op{};
  Expr *operand = nullptr;
};

enum class BinaryOp : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Shl,
  Shr,
  And,
  Or,
  Xor,
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  LogicalAnd,
  LogicalOr,
};

StringRef spelling(UnaryOp op);
StringRef spelling(BinaryOp op);
inline bool isArithmetic(BinaryOp op) { return op <= BinaryOp::Rem; }
inline bool isShift(BinaryOp op) {
  return op == BinaryOp::Shl || op == BinaryOp::Shr;
}
inline bool isBitwise(BinaryOp op) {
  return op >= BinaryOp::And && op <= BinaryOp::Xor;
}
inline bool isComparison(BinaryOp op) {
  return op >= BinaryOp::Eq && op <= BinaryOp::Ge;
}
inline bool isShortCircuit(BinaryOp op) { return op >= BinaryOp::LogicalAnd; }

struct BinaryExpr : Node<Expr, Expr::Kind::Binary> {
  using Node::Node;
  BinaryOp op{};
  Expr *lhs = nullptr;
  Expr *rhs = nullptr;
};

/// The operators of `a + b - c ...`, innermost first, down to a left operand
/// that is no operator or is a constant. Generated sums have thousands of
/// terms, so nothing may recurse into `lhs`.
template <typename Binary>
SmallVector<Binary *> operatorChain(Binary &outermost) {
  SmallVector<Binary *> chain{&outermost};
  for (BinaryExpr *next;
       (next = dyn_cast<BinaryExpr>(chain.back()->lhs)) && !next->constant;)
    chain.push_back(next);
  std::reverse(chain.begin(), chain.end());
  return chain;
}

struct IndexExpr : Node<Expr, Expr::Kind::Index> {
  using Node::Node;
  Expr *base = nullptr;
  Expr *index = nullptr;
};

struct MemberExpr : Node<Expr, Expr::Kind::Member> {
  using Node::Node;
  Expr *base = nullptr;
  StringRef name;
  /// Resolved: one member or component, or those of a swizzle.
  ArrayRef<uint32_t> indices;
};

/// The `base` of `base[i]` or `base.m`, and null for any other expression.
inline Expr *baseOf(const Expr &expr) {
  if (const auto *index = dyn_cast<IndexExpr>(&expr))
    return index->base;
  const auto *member = dyn_cast<MemberExpr>(&expr);
  return member ? member->base : nullptr;
}

struct Attribute {
  StringRef name;
  SMLoc loc;
  ArrayRef<Expr *> args;
};

const Attribute *findAttribute(ArrayRef<Attribute> attributes, StringRef name);

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

/// The ways in which a statement can end, as in the specification's behaviour
/// analysis.
enum Behavior : uint8_t { Next = 1, Breaks = 2, Continues = 4, Returns = 8 };

struct Stmt {
  enum class Kind : uint8_t {
    Block,
    Decl,
    Assign,
    Call,
    If,
    Switch,
    Loop,
    Break,
    Continue,
    Return,
    Discard
  };

  Kind kind;
  /// Resolved: a set of Behavior.
  uint8_t behaviors = Next;
  SMLoc loc;
  ArrayRef<Attribute> attributes;
  /// Resolved: the part of FunctionDecl::accesses that lies in this statement.
  uint32_t firstAccess = 0;
  uint32_t endAccess = 0;
};

struct BlockStmt : Node<Stmt, Stmt::Kind::Block> {
  using Node::Node;
  ArrayRef<Stmt *> statements;
  /// The closing brace.
  SMLoc end;
};

struct DeclStmt : Node<Stmt, Stmt::Kind::Decl> {
  using Node::Node;
  Decl *decl = nullptr;
};

struct AssignStmt : Node<Stmt, Stmt::Kind::Assign> {
  using Node::Node;
  /// `a += b` has a BinaryExpr for its value, whose `lhs` is `target` itself.
  /// `a++` is `a += 1`.
  enum class Form : uint8_t { Simple, Compound, Increment };

  Form form = Form::Simple;
  /// Null in `_ = value`.
  Expr *target = nullptr;
  Expr *value = nullptr;
};

struct CallStmt : Node<Stmt, Stmt::Kind::Call> {
  using Node::Node;
  CallExpr *call = nullptr;
};

struct IfStmt : Node<Stmt, Stmt::Kind::If> {
  using Node::Node;
  struct Clause {
    Expr *condition;
    BlockStmt *body;
  };

  /// The `if` and each `else if`.
  ArrayRef<Clause> clauses;
  BlockStmt *otherwise = nullptr;
};

struct SwitchStmt : Node<Stmt, Stmt::Kind::Switch> {
  using Node::Node;
  struct Clause {
    ArrayRef<Expr *> values;
    /// Valid if `default` is among the selectors.
    SMLoc defaultLoc;
    BlockStmt *body;
  };

  Expr *selector = nullptr;
  ArrayRef<Clause> clauses;
};

/// `loop`, `while` and `for`. Only `body` is always there.
struct LoopStmt : Node<Stmt, Stmt::Kind::Loop> {
  using Node::Node;
  Stmt *init = nullptr;
  Expr *condition = nullptr;
  BlockStmt *body = nullptr;
  /// The `continuing` block, which sees the body's names, or a `for`'s update.
  Stmt *continuing = nullptr;
  Expr *breakIf = nullptr;
};

using BreakStmt = Node<Stmt, Stmt::Kind::Break>;
using ContinueStmt = Node<Stmt, Stmt::Kind::Continue>;
using DiscardStmt = Node<Stmt, Stmt::Kind::Discard>;

struct ReturnStmt : Node<Stmt, Stmt::Kind::Return> {
  using Node::Node;
  Expr *value = nullptr;
};

//===----------------------------------------------------------------------===//
// Declarations
//===----------------------------------------------------------------------===//

struct Decl {
  enum class Kind : uint8_t { Value, Function, Struct, Alias, Assertion };

  Kind kind;
  bool isGlobal = false;
  bool inPrelude = false;
  /// Whether an entry point that is being compiled leads to this global.
  bool isUsed = false;
  /// The name, if there is one.
  SMLoc loc;
  StringRef name;
  ArrayRef<Attribute> attributes;
  /// Of a global: the names in it that are not local.
  ArrayRef<NameExpr *> references;
  /// Resolved: the type that is declared, stored or returned; null after an
  /// error.
  const Type *type = nullptr;
};

struct BindingPoint {
  uint32_t group = 0;
  uint32_t binding = 0;
};

struct ValueDecl : Node<Decl, Decl::Kind::Value> {
  using Node::Node;
  enum class Form : uint8_t { Var, Let, Const, Override, Parameter, Member };

  Form form = Form::Var;
  /// A `var`'s address space and access mode.
  ArrayRef<Expr *> templateArgs;
  Expr *typeExpr = nullptr;
  Expr *init = nullptr;

  /// Resolved: the type of a `var`'s address.
  const Type *address = nullptr;
  /// Resolved: the value of a `const` or an `override`.
  const Constant *constant = nullptr;
  /// Resolved.
  BindingPoint bindingPoint;
  std::optional<BuiltinValue> builtin;
  /// Resolved: whether an array or a matrix in it gets a run-time index.
  bool isIndexedAtRunTime = false;
  /// Resolved: what a function does through this pointer parameter.
  bool isRead = false;
  bool isWritten = false;
  /// Resolved: whether a function converts this f32 parameter to f64.
  bool isWidened = false;
};

/// A read or a write through a reference or a pointer.
struct MemoryAccess {
  ValueDecl *root;
  bool writes;
};

struct FunctionDecl : Node<Decl, Decl::Kind::Function> {
  using Node::Node;
  ArrayRef<ValueDecl *> params;
  ArrayRef<Attribute> returnAttributes;
  Expr *returnType = nullptr;
  BlockStmt *body = nullptr;

  /// Resolved: in source order, with what callees do through arguments.
  ArrayRef<MemoryAccess> accesses;
  /// Resolved: the calls of functions, barriers and subgroup operations.
  ArrayRef<const CallExpr *> calls;
  /// Resolved.
  std::array<uint32_t, 3> workgroupSize{1, 1, 1};
  /// Resolved: the argument of `@fma`, or empty.
  StringRef fmaPolicy;
  /// Resolved: an estimate of its scalar operations, with its callees'.
  uint64_t inlinedOperations = 0;

  bool has(StringRef attribute) const {
    return findAttribute(attributes, attribute);
  }
  bool isCompute() const { return has("compute"); }
  bool isGraphics() const { return has("vertex") || has("fragment"); }
};

struct StructDecl : Node<Decl, Decl::Kind::Struct> {
  using Node::Node;
  ArrayRef<ValueDecl *> members;
};

struct AliasDecl : Node<Decl, Decl::Kind::Alias> {
  using Node::Node;
  Expr *typeExpr = nullptr;
  /// Resolved.
  bool hasOverrideLength = false;
};

struct AssertionDecl : Node<Decl, Decl::Kind::Assertion> {
  using Node::Node;
  Expr *condition = nullptr;
};

struct Module {
  /// Each `enable`, `requires` and `diagnostic`, with the words that follow it.
  SmallVector<Attribute> directives;
  /// In source order at first, then in dependency order.
  std::vector<Decl *> decls;
  /// Whether syntax errors made the parser skip text, and the names in that
  /// text. Nothing that it might have held is reported as missing.
  bool hasHoles = false;
  llvm::DenseSet<StringRef> skippedNames;
  /// Resolved: whether the source names a `buffer` type.
  bool hasBuffers = false;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SYNTAX_AST_H
