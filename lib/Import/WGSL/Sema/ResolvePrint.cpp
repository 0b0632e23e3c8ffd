//===- ResolvePrint.cpp - debugPrintf -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

#include "coral/Debug/Format.h"

namespace coral::wgsl {

std::optional<std::string> Resolver::unescape(StringRef literal) {
  static constexpr StringRef letters = "ntr\\\"'", meanings = "\n\t\r\\\"'";
  std::string text;
  for (const char *next = literal.begin() + 1; next + 1 < literal.end();
       ++next) {
    if (*next != '\\') {
      text += *next;
      continue;
    }
    size_t which = letters.find(next[1]);
    if (which == StringRef::npos) {
      fail(SMLoc::getFromPointer(next),
           R"(unknown escape; there are \n, \t, \r, \\, \" and \')");
      return std::nullopt;
    }
    text += meanings[which];
    ++next;
  }
  return text;
}

const Type *Resolver::resolvePrint(CallExpr &call) {
  if (call.format.empty())
    return fail(call.loc, "'debugPrintf' takes a format first, as in "
                          "'debugPrintf(\"x is %f\", x)'");
  std::optional<std::string> format = unescape(call.format);
  if (!format)
    return nullptr;
  SmallVector<debug::PrintArgument> described;
  for (Expr *arg : call.args) {
    if (arg->type->kind > Type::Matrix)
      return fail(arg->begin(), "'debugPrintf' takes scalars, vectors and "
                                "matrices, but this is " +
                                    quote(arg->type));
    // An abstract number keeps all its digits.
    const Type *scalar = arg->type->scalar;
    if (arg->type->hasAbstract)
      scalar = types.get(scalar->isFloat() ? Type::F64 : Type::I64);
    if (!materialize(*arg, types.withScalar(arg->type, scalar)))
      return nullptr;
    described.push_back({scalar->isFloat() ? debug::PrintArgument::Float
                                           : debug::PrintArgument::Integer,
                         scalar->bitWidth(), unsigned(arg->type->scalarCount)});
  }
  Result<std::string> expanded = debug::expandShaderFormat(*format, described);
  if (!expanded)
    return fail(SMLoc::getFromPointer(call.format.begin()),
                expanded.failure().message);
  ArrayRef<char> kept =
      arena.copy(ArrayRef(expanded->data(), expanded->size()));
  call.text = StringRef(kept.data(), kept.size());
  return types.get(Type::Void);
}

} // namespace coral::wgsl
