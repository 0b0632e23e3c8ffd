//===- Inspector.h - Watching a compilation -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_COMPILER_INSPECTOR_H
#define CORAL_COMPILER_INSPECTOR_H

#include "coral/Compiler/Compiler.h"

namespace coral {

/// Sees the module between the stages of a compilation.
class Inspector {
public:
  enum class Stage {
    Waist,     ///< Before the math library and the optimiser.
    Optimised, ///< As the back end gets it.
    Compiled,  ///< As the back end has left it, with the kernels completed.
  };

  struct View {
    Stage stage;
    /// Not to be changed.
    llvm::Module &module;
    const std::vector<binary::KernelInfo> &kernels;
    /// Whether the target's f64 is much slower than its f32.
    bool hasSlowF64;
  };

  virtual ~Inspector() = default;
  virtual void inspect(const View &view) = 0;
};

/// The language in which `compile` reads a source.
Language getLanguage(std::string_view name, std::string_view source,
                     const CompileOptions &options);

/// `compile` for one target. LLVM IR in text without lines gets its own.
Result<Compilation> compile(std::string_view name, std::string_view source,
                            const CompileOptions &options,
                            Inspector &inspector);

} // namespace coral

#endif // CORAL_COMPILER_INSPECTOR_H
