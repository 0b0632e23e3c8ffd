//===- Aliases.cpp - Alias analysis of pointer arguments ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Analyses.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace coral::wgsl {

/// For each variable that is accessed, whether it is written.
using Footprint = llvm::SmallDenseMap<const ValueDecl *, bool>;

static const FunctionDecl *calleeOf(const CallExpr *call) {
  return dyn_cast_if_present<FunctionDecl>(call->callee->decl);
}

static void checkCall(const CallExpr &call, const Footprint &calleeGlobals,
                      Diagnostics &diags) {
  llvm::SmallDenseMap<const ValueDecl *, std::pair<const Expr *, bool>> passed;
  for (auto [arg, param] : llvm::zip(call.args, calleeOf(&call)->params)) {
    if (!param->isRead && !param->isWritten)
      continue;
    auto [earlier, isNew] =
        passed.try_emplace(arg->root, arg, param->isWritten);
    auto global = calleeGlobals.find(arg->root);
    if (!isNew && (earlier->second.second || param->isWritten))
      diags
          .lenient(arg->begin(), "two pointers into " + quote(arg->root->name) +
                                     " are passed to " +
                                     quote(call.callee->name) +
                                     ", which writes through one")
          .note(earlier->second.first->begin(), "the other pointer is here");
    else if (global != calleeGlobals.end() &&
             (global->second || param->isWritten))
      diags.lenient(
          arg->begin(),
          "a pointer into " + quote(arg->root->name) + " is passed to " +
              quote(call.callee->name) +
              ", which also uses that variable by name, and writes it");
  }
}

void checkAliases(const Module &module, Diagnostics &diags) {
  auto functions = llvm::map_range(
      llvm::make_filter_range(module.decls, llvm::IsaPred<FunctionDecl>),
      [](const Decl *decl) { return cast<FunctionDecl>(decl); });

  // Only the few globals whose address is passed need following through calls.
  llvm::DenseSet<const ValueDecl *> passedGlobals;
  for (const FunctionDecl *function : functions)
    for (const CallExpr *call : function->calls)
      for (const Expr *arg : call->args)
        if (arg->type->kind == Type::Pointer && arg->root->isGlobal)
          passedGlobals.insert(arg->root);

  llvm::DenseMap<const FunctionDecl *, Footprint> footprints;
  for (const FunctionDecl *function : functions) {
    Footprint globals;
    for (auto [root, writes] : function->accesses)
      if (passedGlobals.contains(root))
        globals[root] |= writes;
    for (const CallExpr *call : function->calls) {
      if (!calleeOf(call))
        continue;
      const Footprint &calleeGlobals = footprints[calleeOf(call)];
      checkCall(*call, calleeGlobals, diags);
      for (auto [root, writes] : calleeGlobals)
        globals[root] |= writes;
    }
    footprints[function] = std::move(globals);
  }
}

} // namespace coral::wgsl
