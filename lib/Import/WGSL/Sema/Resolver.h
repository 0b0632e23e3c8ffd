//===- Resolver.h - Type checking and constant evaluation -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Annotates a linked syntax tree in place. A function that fails has reported
// why and returns null or false, and whatever depends on the failure stays
// silent, so one mistake gives one message.
//
// An abstract value is always a constant. Giving it a concrete type therefore
// replaces the type and the constant of its expression, and adds no node.

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_RESOLVER_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_RESOLVER_H

#include "Sema/Builtins.h"
#include "Sema/Evaluator.h"
#include "Sema/Predeclared.h"

#include "coral/Import/ImportOptions.h"

#include "llvm/ADT/DenseSet.h"

namespace coral::wgsl {

/// Gives the bits of the scalars that a pure built-in returns for constant
/// arguments, or nothing if an abstract integer overflows.
using BuiltinFolder =
    llvm::function_ref<std::optional<SmallVector<uint64_t>>(const CallExpr &)>;

class Resolver {
public:
  Resolver(Module &module, Arena &arena, Diagnostics &diags,
           const ImportOptions &options, BuiltinFolder foldBuiltin);

  /// Returns the entry points to compile, in source order.
  std::vector<FunctionDecl *> run();

private:
  /// A loop, a switch or a continuing block around the current statement.
  struct Enclosing {
    enum Kind : uint8_t { Loop, Switch, Continuing } kind;
    LoopStmt *loop = nullptr;
    SMLoc firstContinue;
  };

  std::nullptr_t fail(SMLoc loc, const Twine &message);
  Evaluator evaluatorAt(SMLoc loc) {
    return {types, constants, *constantDiags, loc};
  }

  // Resolver.cpp
  std::vector<FunctionDecl *> selectEntryPoints();
  void checkDirective(const Attribute &directive);
  void checkDiagnosticFilter(const Attribute &filter);
  void checkAttributes(ArrayRef<Attribute> attributes,
                       ArrayRef<StringRef> allowed, const Twine &what);
  std::optional<uint32_t> resolveAttributeValue(const Attribute &attribute,
                                                int64_t least, int64_t most);
  void requireExtension(StringRef extension, SMLoc loc);
  std::nullptr_t reportUnknown(const NameExpr &name);
  std::nullptr_t refuseFeature(SMLoc loc, StringRef feature, StringRef name);

  // ResolveType.cpp
  bool namesType(const NameExpr &name) const;
  const Type *resolveType(Expr &expr);
  const Type *resolveWorkgroupType(Expr &expr);
  const Type *resolveGenerator(NameExpr &name, const TypeName &generator);
  const Type *resolveArrayType(NameExpr &name);
  const Type *resolvePointerType(NameExpr &name);
  const Type *resolveAlias(AliasDecl &decl);
  const Type *resolveStruct(StructDecl &decl);
  bool resolveSpace(Expr &spaceExpr, Expr *accessExpr, AddressSpace &space,
                    AccessMode &access);
  const Type *checkLimits(const Type *type, SMLoc loc);
  bool checkValueSize(const Type *type, SMLoc loc);
  bool checkStorable(const Type *type, AddressSpace space, AccessMode access,
                     SMLoc loc);
  void checkUniformLayout(const Type *type, SMLoc loc);

  // ResolveDecl.cpp
  void resolveDecl(Decl &decl);
  const Type *resolveInitializer(ValueDecl &decl, Stage latest);
  const Type *resolveVar(ValueDecl &var);
  bool resolveBindingPoint(ValueDecl &var, AddressSpace space);
  const Type *resolveOverride(ValueDecl &decl);
  const Constant *findOverrideValue(const ValueDecl &decl, const Type *type,
                                    std::optional<uint32_t> id);
  const Constant *parseOverrideValue(StringRef text, const Type *type);
  void checkOverrideNames();
  void resolveAssertion(AssertionDecl &decl);

  // ResolveFunction.cpp
  void resolveFunction(FunctionDecl &decl);
  void resolveSignature(FunctionDecl &decl);
  void resolveFmaPolicy(FunctionDecl &decl, const Attribute &attribute);
  void resolveEntryPoint(FunctionDecl &decl);
  void resolveWorkgroupSize(FunctionDecl &decl, const Attribute &attribute);
  void checkSubgroupSize(const Attribute &attribute);
  void resolveInput(ValueDecl &input, uint32_t &seen);
  void checkBindingsAreDistinct(FunctionDecl &entry);

  // ResolveStmt.cpp
  uint8_t resolveStmt(Stmt &stmt);
  uint8_t dispatchStmt(Stmt &stmt);
  uint8_t resolveStatements(const BlockStmt &block);
  void resolveCondition(Expr &condition);
  void resolveAssignment(AssignStmt &stmt);
  bool checkAssignable(Expr &target);
  bool checkSwizzleAssignable(Expr &target, const Expr &vector);
  bool checkWritable(const Expr &view, const Type *pointer);
  void resolveCallStmt(CallExpr &call);
  uint8_t resolveIf(IfStmt &stmt);
  uint8_t resolveSwitch(SwitchStmt &stmt);
  void resolveCaseValues(SwitchStmt &stmt);
  uint8_t resolveLoop(LoopStmt &stmt);
  void resolveJump(Stmt &stmt);
  void resolveReturn(ReturnStmt &stmt);
  void checkNotBypassed(const NameExpr &name);

  // ResolveExpr.cpp
  const Type *resolve(Expr &expr);
  const Type *resolveValue(Expr &expr);
  const Type *load(Expr &expr);
  bool convert(Expr &expr, const Type *to, const Twine &what);
  const Type *setConstant(Expr &expr, const Constant *value, const Type *type);
  bool materialize(Expr &expr, const Type *to);
  const Type *concretize(Expr &expr);
  bool requireStage(const Expr &expr, Stage latest, const Twine &what);
  void suggestConversion(Diagnostic &error, const Expr &expr, const Type *to);
  const Type *resolveLiteral(LiteralExpr &expr);
  const Type *resolveName(NameExpr &expr);
  const Type *resolveAccessBase(Expr &base);
  const Type *finishAccess(Expr &expr, const Expr &base, const Type *type);
  const Type *resolveIndex(IndexExpr &expr);
  const Type *resolveMember(MemberExpr &expr);
  const Type *resolveSwizzle(MemberExpr &expr, const Type *vector);
  void inheritRoundedLiteral(Expr &expr, ArrayRef<Expr *> operands);

  // ResolveOperator.cpp
  const Type *resolveUnary(UnaryExpr &expr);
  const Type *resolveAddressOf(UnaryExpr &expr);
  const Type *resolveOperatorChain(BinaryExpr &outermost);
  const Type *finishBinary(BinaryExpr &expr);
  const Type *matchShift(BinaryExpr &expr);
  const Type *matchOperands(BinaryExpr &expr);
  const Type *resultOfShapes(BinaryOp op, const Type *lhs, const Type *rhs);
  std::nullptr_t reportOperands(const BinaryExpr &expr);
  void checkRightOperand(const BinaryExpr &expr);

  // ResolveCall.cpp
  const Type *resolveCall(CallExpr &call);
  const Type *resolveFunctionCall(CallExpr &call, FunctionDecl &callee);
  const Type *resolveBuiltinCall(CallExpr &call, Builtin builtin);
  std::nullptr_t reportOverloads(const CallExpr &call,
                                 ArrayRef<const Type *> args);
  void checkConstantArguments(const CallExpr &call);
  const Type *foldCall(CallExpr &call);
  const Type *resolveBitcast(CallExpr &call);

  // ResolvePrint.cpp
  const Type *resolvePrint(CallExpr &call);
  std::optional<std::string> unescape(StringRef literal);

  // ResolveBufferView.cpp
  const Type *resolveBufferType(NameExpr &name);
  const Type *resolveBufferView(CallExpr &call);
  void checkViewRange(const CallExpr &call, const Type *viewed);

  // ResolveConstructor.cpp
  const Type *resolveConstructor(CallExpr &call);
  const Type *inferConstructedType(CallExpr &call, const TypeName &generator);
  const Type *resolveConversion(CallExpr &call, const Type *type);
  void checkWidening(const Expr &value, SMLoc loc);
  bool matchComponents(CallExpr &call, const Type *type);
  bool matchElements(CallExpr &call, const Type *type);
  const Constant *buildConstant(const CallExpr &call, const Type *type);

  Module &module;
  Arena &arena;
  Diagnostics &diags;
  const ImportOptions &options;
  BuiltinFolder foldBuiltin;
  Types types;
  Constants constants;

  /// Takes the complaints about values: `diags`, or `unheard` in an operand
  /// that a constant `&&` or `||` skips.
  Diagnostics *constantDiags;
  Diagnostics unheard{false};

  llvm::DenseSet<StringRef> extensionsSeen;
  llvm::DenseSet<const Type *> uniformLayoutsSeen;
  llvm::DenseMap<std::pair<const Type *, StringRef>, uint32_t> memberIndices;
  llvm::DenseMap<uint64_t, const ValueDecl *> overrideIds;
  llvm::DenseSet<const Expr *> roundedLiteralsSeen;
  /// The names and ids of the overrides, which options may refer to.
  std::vector<std::string> overrideKeys;

  // The state within one function.
  FunctionDecl *function = nullptr;
  SmallVector<const Decl *> locals;
  SmallVector<Enclosing> enclosing;
  SmallVector<MemoryAccess> accesses;
  SmallVector<const CallExpr *> calls;
  uint64_t operations = 0;
};

/// The latest of the stages of `operands`.
Stage latestStage(ArrayRef<Expr *> operands);
/// "1 argument", "2 arguments".
std::string countOf(uint64_t count, StringRef noun);

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_RESOLVER_H
