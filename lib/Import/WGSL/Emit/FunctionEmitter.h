//===- FunctionEmitter.h - The body of a function -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_EMIT_FUNCTIONEMITTER_H
#define CORAL_LIB_IMPORT_WGSL_EMIT_FUNCTIONEMITTER_H

#include "Emit/ModuleEmitter.h"
#include "Emit/Operations.h"

namespace coral::wgsl {

/// What an expression gives: scalars (a pointer is one, or two with a length),
/// or a place in memory that has not been read yet.
struct Operand {
  Operand() = default;
  Operand(Scalars scalars) : scalars(std::move(scalars)) {}
  static Operand inMemory(mlir::Value pointer, uint64_t offset = 0) {
    Operand place;
    place.pointer = pointer;
    place.offset = offset;
    return place;
  }

  /// What the value of a pointer points to.
  static Operand behind(ScalarsRef value) {
    Operand place = inMemory(value.front());
    if (value.size() > 1)
      place.length = value[1];
    return place;
  }

  Operand plus(uint64_t bytes) const {
    Operand place = inMemory(pointer, offset + bytes);
    place.length = length;
    return place;
  }

  Scalars scalars;
  mlir::Value pointer;
  uint64_t offset = 0;
  /// The elements of the place's runtime-sized array, or the bytes of its
  /// buffer. If null, they reach to the end of the binding.
  mlir::Value length;
};

class FunctionEmitter {
public:
  FunctionEmitter(ModuleEmitter &module, mlir::func::FuncOp function);

  void emit(FunctionDecl &decl);

private:
  using Block = mlir::Block;
  using Value = mlir::Value;

  /// Sets the location of the operations that follow.
  Emitter &at(SMLoc loc);

  // EmitStmt.cpp
  void emitEntryPrologue(FunctionDecl &decl);
  Scalars emitInput(const FunctionDecl &entry, const ValueDecl &input);
  Value emitLinearIndex(ir::Builtin id, ArrayRef<uint32_t> perWorkgroup);
  void emitStmt(const Stmt &stmt);
  void emitDecl(const ValueDecl &decl);
  void emitAssignment(const AssignStmt &stmt);
  SmallVector<Operand, 4> emitComponents(const Expr &target);
  void emitSwizzleAssignment(const AssignStmt &stmt);
  void emitIf(const IfStmt &stmt);
  void emitSwitch(const SwitchStmt &stmt);
  void emitLoop(const LoopStmt &stmt);
  void emitReturn(const ReturnStmt &stmt);
  void bind(const ValueDecl &decl, Operand value);

  // ControlFlow.cpp
  bool isReachable() const { return builder.getInsertionBlock(); }
  void enter(Block *block);
  void jump(Block *target, mlir::ValueRange args = {});
  void branch(Value condition, Block *onTrue, Block *onFalse);
  Value diverge();
  void reconverge(Block *merge, Value token);
  void emitCountedLoop(uint32_t count,
                       llvm::function_ref<void(Value)> emitBody);

  // EmitExpr.cpp
  Operand evaluate(const Expr &expr);
  Operand emitValue(const Expr &expr);
  Scalars emitScalars(const Expr &expr);
  Value emitScalar(const Expr &expr) { return emitScalars(expr).front(); }
  Operand emitName(const NameExpr &expr);
  Operand emitUnaryExpr(const UnaryExpr &expr);
  Operand emitOperatorChain(const BinaryExpr &outermost);
  Value emitShortCircuit(const BinaryExpr &expr, Value lhs);
  Operand emitAccessBase(const Expr &base);
  Operand emitIndex(const IndexExpr &expr);
  Value pick(ArrayRef<Value> values, Value index, Value otherwise);
  Operand emitMember(const MemberExpr &expr);
  Operand emitCall(const CallExpr &call);
  Operand emitFunctionCall(const CallExpr &call);
  Operand emitBuiltinCall(const CallExpr &call);
  Operand emitConstructor(const CallExpr &call);

  // Memory.cpp
  Operand allocate(const Type *type);
  Operand addressOf(const ValueDecl &global);
  Operand addressOf(const Constant &constant);
  Value pointerTo(const Operand &place);
  Value lengthOf(const Operand &place, const Type *type);
  Scalars emitBufferView(const CallExpr &call, ArrayRef<Scalars> args);
  Operand child(const Operand &whole, const Type *type, uint32_t index);
  Operand element(const Operand &place, const Type *type, Value index);
  Scalars load(const Operand &source, const Type *type);
  Operand snapshot(const Operand &source, const Type *type);
  Operand spill(const Operand &value, const Type *type);
  void store(const Operand &target, const Operand &value, const Type *type);
  void copy(const Operand &target, const Operand &source, const Type *type);
  void storeZero(const Operand &target, const Type *type);
  void initialize(const Operand &target, const Expr *value, const Type *type);

  ModuleEmitter &module;
  mlir::func::FuncOp function;
  mlir::OpBuilder builder;
  Emitter e;

  llvm::DenseMap<const Decl *, Operand> locals;
  /// Where a large result goes.
  Operand result;
  Block *breakTarget = nullptr;
  Block *continueTarget = nullptr;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_EMIT_FUNCTIONEMITTER_H
