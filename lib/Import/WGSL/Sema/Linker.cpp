//===- Linker.cpp - Binding and ordering of module-scope names ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Linker.h"

#include "Sema/Predeclared.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace coral::wgsl {
namespace {

using NameTable = llvm::DenseMap<StringRef, Decl *>;

/// Whether the shader's `own` is the prelude's struct, spelt out again.
bool isSameStruct(const Decl *own, const Decl *prelude) {
  const auto *a = dyn_cast_if_present<StructDecl>(own);
  const auto *b = dyn_cast_if_present<StructDecl>(prelude);
  auto typeName = [](const ValueDecl *member) {
    return cast<NameExpr>(member->typeExpr)->name;
  };
  return a && b &&
         llvm::equal(a->members, b->members,
                     [&](const ValueDecl *x, const ValueDecl *y) {
                       return x->name == y->name && typeName(x) == typeName(y);
                     });
}

class Linker {
public:
  Linker(Module &module, llvm::function_ref<Module()> loadPrelude,
         Diagnostics &diags)
      : module(module), loadPrelude(loadPrelude), diags(diags) {}

  bool run() {
    if (!declare(module.decls, globals))
      return false;
    for (Decl *decl : module.decls)
      for (NameExpr *name : decl->references)
        name->decl = lookup(name->name);
    dropGraphics();
    for (Decl *decl : module.decls)
      if (!sortFrom(decl))
        return false;
    module.decls = std::move(sorted);
    return true;
  }

private:
  struct Frame {
    Decl *decl;
    size_t nextReference = 0;
  };

  bool declare(ArrayRef<Decl *> decls, NameTable &table) {
    bool unique = true;
    for (Decl *decl : decls) {
      if (decl->name.empty())
        continue;
      auto [entry, isNew] = table.try_emplace(decl->name, decl);
      if (!isNew)
        diags.error(decl->loc, "redeclaration of " + quote(decl->name))
            .note(entry->second->loc, "the first declaration is here");
      unique &= isNew;
    }
    return unique;
  }

  Decl *lookup(StringRef name) {
    if (Decl *own = globals.lookup(name))
      return own;
    if (isPredeclared(name))
      return nullptr;
    if (prelude.empty())
      linkPrelude();
    return prelude.lookup(name);
  }

  /// The shader's names do not reach into the prelude, so that its own `min` or
  /// `two_sum` changes nothing there. Its copy of a struct is the exception.
  void linkPrelude() {
    std::vector<Decl *> decls = loadPrelude().decls;
    declare(decls, prelude);
    for (Decl *decl : decls) {
      decl->inPrelude = true;
      for (NameExpr *name : decl->references) {
        Decl *own = globals.lookup(name->name);
        name->decl = prelude.lookup(name->name);
        if (isSameStruct(own, name->decl))
          name->decl = own;
      }
    }
  }

  void dropGraphics() {
    std::vector<Decl *> compute, graphics;
    for (Decl *decl : module.decls)
      if (auto *function = dyn_cast<FunctionDecl>(decl)) {
        if (function->isCompute())
          compute.push_back(function);
        else if (function->isGraphics())
          graphics.push_back(function);
      }
    if (graphics.empty())
      return;
    llvm::DenseSet<Decl *> dropped(llvm::from_range, collectUses(graphics));
    for (Decl *decl : collectUses(compute))
      dropped.erase(decl);
    llvm::erase_if(module.decls,
                   [&](Decl *decl) { return dropped.contains(decl); });
  }

  /// A depth-first search with its own stack, since chains can be long.
  bool sortFrom(Decl *root) {
    if (!isFinished.try_emplace(root, false).second)
      return true;
    SmallVector<Frame> stack{{root}};
    while (!stack.empty()) {
      auto &[decl, next] = stack.back();
      if (next == decl->references.size()) {
        isFinished[decl] = true;
        sorted.push_back(decl);
        stack.pop_back();
        continue;
      }
      const NameExpr *name = decl->references[next++];
      if (!name->decl)
        continue;
      auto [state, isNew] = isFinished.try_emplace(name->decl, false);
      if (isNew) {
        stack.push_back({name->decl});
      } else if (!state->second) {
        reportCycle(*name, stack);
        return false;
      }
    }
    return true;
  }

  void reportCycle(const NameExpr &closing, ArrayRef<Frame> stack) {
    constexpr size_t mostNotes = 8;
    Diagnostic &error = diags.error(
        closing.loc,
        quote(closing.name) + (isa<FunctionDecl>(closing.decl)
                                   ? " calls itself, and WGSL has no recursion"
                                   : " is defined in terms of itself"));
    stack = stack.drop_until(
        [&](const Frame &frame) { return frame.decl == closing.decl; });
    for (const Frame &frame : stack.drop_back().take_front(mostNotes)) {
      const NameExpr *use = frame.decl->references[frame.nextReference - 1];
      error.note(use->loc, quote(frame.decl->name) + " uses " +
                               quote(use->name) + " here");
    }
  }

  Module &module;
  llvm::function_ref<Module()> loadPrelude;
  Diagnostics &diags;
  NameTable globals;
  NameTable prelude;
  llvm::DenseMap<Decl *, bool> isFinished;
  std::vector<Decl *> sorted;
};

} // namespace

bool link(Module &module, llvm::function_ref<Module()> loadPrelude,
          Diagnostics &diags) {
  return Linker(module, loadPrelude, diags).run();
}

std::vector<Decl *> collectUses(ArrayRef<Decl *> roots) {
  llvm::SetVector<Decl *, std::vector<Decl *>> found(roots.begin(),
                                                     roots.end());
  for (size_t i = 0; i < found.size(); ++i)
    for (const NameExpr *name : found[i]->references)
      if (name->decl)
        found.insert(name->decl);
  return found.takeVector();
}

} // namespace coral::wgsl
