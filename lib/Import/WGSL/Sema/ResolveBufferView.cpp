//===- ResolveBufferView.cpp - Untyped buffers and their views ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

namespace coral::wgsl {

const Type *Resolver::resolveBufferType(NameExpr &name) {
  module.hasBuffers = true;
  if (name.templateArgs.empty())
    return types.buffer(0);
  if (name.templateArgs.size() > 1)
    return fail(name.loc, "a buffer type is 'buffer' or 'buffer<BYTES>'");
  Expr &size = *name.templateArgs.front();
  if (!resolveValue(size) ||
      !requireStage(size, Stage::Override, "the size of a buffer"))
    return nullptr;
  int64_t bytes = size.type->isInteger() ? size.constant->asIndex() : 0;
  int64_t unit = extensionsSeen.contains("f16") ? 2 : 4;
  if (bytes < 1 || bytes > UINT32_MAX || bytes % unit)
    return fail(size.begin(), "the size of a buffer must be a multiple of " +
                                  Twine(unit) + " from " + Twine(unit) +
                                  " to " + Twine(UINT32_MAX - unit + 1));
  return types.buffer(bytes);
}

/// Finishes a call whose arguments have been checked.
const Type *Resolver::resolveBufferView(CallExpr &call) {
  StringRef name = call.callee->name;
  if (call.callee->templateArgs.size() != 1)
    return fail(call.loc, quote(name) + " needs a type, as in " +
                              quote(name.str() + "<array<u32>>"));
  Expr &typeExpr = *call.callee->templateArgs.front();
  const Type *viewed = resolveType(typeExpr);
  if (!viewed)
    return nullptr;
  if (!viewed->isPlain() || viewed->hasBool || viewed->hasAtomic ||
      viewed->size > UINT32_MAX)
    return fail(typeExpr.loc, "a buffer cannot be viewed as " + quote(viewed));
  if (call.builtin == Builtin::BufferArrayView && !viewed->hasRuntimeArray)
    return fail(typeExpr.loc, quote(viewed) + " has no runtime-sized array; "
                                              "write 'bufferView'");
  checkViewRange(call, viewed);
  const Expr &buffer = *call.args.front();
  call.root = buffer.root;
  return types.pointer(viewed, buffer.type->space, buffer.type->access);
}

/// Each of these has a meaning at run time, but is forbidden in constants.
void Resolver::checkViewRange(const CallExpr &call, const Type *viewed) {
  auto known = [&](size_t i, int64_t otherwise) {
    return i < call.args.size() && call.args[i]->constant
               ? call.args[i]->constant->asIndex()
               : otherwise;
  };
  int64_t least = viewed->leastViewBytes();
  int64_t offset = known(1, 0), span = known(2, least);
  const Type *buffer = call.args.front()->type->element;
  if (offset < 0 || offset % viewed->alignment)
    constantDiags->lenient(call.args[1]->begin(),
                           "the offset of " + quote(viewed) +
                               " must be 0 or a positive multiple of " +
                               Twine(viewed->alignment));
  else if (span < least)
    constantDiags->lenient(call.args[2]->begin(), quote(viewed) +
                                                      " needs at least " +
                                                      Twine(least) + " bytes");
  else if (buffer->count && offset + span > buffer->count)
    constantDiags->lenient(call.loc, "this view ends at byte " +
                                         Twine(offset + span) + " of " +
                                         quote(buffer));
}

} // namespace coral::wgsl
