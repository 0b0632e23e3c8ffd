//===- Evaluator.h - Literals, conversions and operators on constants -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_EVALUATOR_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_EVALUATOR_H

#include "Sema/Constant.h"

namespace coral::wgsl {

/// Evaluates one operation whose types have been checked, with the results of
/// run-time code and no help from the host's floating point. Each function
/// returns null after an error.
class Evaluator {
public:
  Evaluator(Types &types, Constants &constants, Diagnostics &diags, SMLoc loc)
      : types(types), constants(constants), diags(diags), loc(loc) {}

  const Constant *literal(StringRef text);
  /// As `T(value)` does it, which includes the automatic conversions.
  const Constant *convert(const Constant *value, const Type *to);
  const Constant *bitcast(const Constant *value, const Type *to);
  const Constant *unary(UnaryOp op, const Constant *operand);
  const Constant *binary(BinaryOp op, const Constant *lhs, const Constant *rhs,
                         const Type *result);

private:
  using Part = llvm::function_ref<const Constant *(uint32_t)>;

  const Constant *build(const Type *type, uint32_t parts, Part part);
  const Constant *integerLiteral(StringRef text, StringRef digits,
                                 const Type *type);
  const Constant *floatLiteral(StringRef text, StringRef digits,
                               const Type *type);
  const Constant *convertToInteger(const Constant *value, const Type *to);
  const Constant *convertToFloat(const Constant *value, const Type *to);
  const Constant *matrixProduct(const Constant *lhs, const Constant *rhs,
                                const Type *result);
  const Constant *compare(BinaryOp op, const Constant *lhs,
                          const Constant *rhs);
  const Constant *shift(BinaryOp op, const Constant *lhs, const Constant *rhs);
  const Constant *integerBinary(BinaryOp op, const Constant *lhs,
                                const Constant *rhs);
  const Constant *floatBinary(BinaryOp op, const Constant *lhs,
                              const Constant *rhs);
  std::nullptr_t unrepresentable(const Twine &value, const Type *type);

  Types &types;
  Constants &constants;
  Diagnostics &diags;
  SMLoc loc;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_EVALUATOR_H
