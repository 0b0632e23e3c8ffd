//===- Linker.h - Binding and ordering of module-scope names --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_LINKER_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_LINKER_H

#include "Syntax/AST.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace coral::wgsl {

/// The WGSL source of the prelude.
StringRef getPreludeText();

/// Binds each name to its module-scope declaration, and sorts `module.decls` so
/// that a declaration follows all that it needs. A name that is neither the
/// shader's nor predeclared is sought in `loadPrelude()`, which is called at
/// most once. What only vertex and fragment entry points need is dropped.
/// Returns false after an error.
bool link(Module &module, llvm::function_ref<Module()> loadPrelude,
          Diagnostics &diags);

/// `roots` and the module-scope declarations that they lead to.
std::vector<Decl *> collectUses(ArrayRef<Decl *> roots);

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_LINKER_H
