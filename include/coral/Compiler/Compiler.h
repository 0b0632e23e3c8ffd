//===- Compiler.h - The one entry that every tool calls -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_COMPILER_COMPILER_H
#define CORAL_COMPILER_COMPILER_H

#include "coral/Import/ImportOptions.h"
#include "coral/Target/Target.h"

#include <string_view>

namespace coral {

enum class Language { WGSL, GLSL, SPIRV, LLVM, MLIR, PTX };

enum class EmitKind {
  Binary,
  Assembly,
  LLVM, ///< Optimised LLVM IR, as the back end gets it.
  MLIR, ///< The coral dialect, as the importer gives it.
  PTX,
  Waist, ///< LLVM IR before the math library and the optimiser.
};

enum class FmaMode { Auto, Fused, Separate };
enum class F64Mode { Native, DF64, Auto };
enum class F32Mode { Fast, Precise };

struct CompileOptions {
  /// "sm_90", "cpu" and so on, or "compute_90" for PTX. Several, with commas
  /// between them, make a bundle.
  std::string target;
  EmitKind emit = EmitKind::Binary;
  /// Overrules the extension of the source's name.
  std::optional<Language> language;
  ImportOptions import;
  FmaMode fma = FmaMode::Auto;
  F64Mode f64 = F64Mode::Native;
  F32Mode f32 = F32Mode::Fast;
  bool boundsChecks = true;
  unsigned optLevel = 3;
  /// Each "name" or "name=value". `print-mlir` dumps the IR after each dialect
  /// pass, `print-waist` the LLVM IR before it is optimised, and `time-mlir`
  /// times those passes, all on standard error. The rest go to the back end.
  std::vector<std::string> switches;
};

struct Compilation {
  /// A binary, or text.
  std::vector<uint8_t> bytes;
  /// Empty for EmitKind::MLIR and EmitKind::Waist. In a bundle, those of the
  /// first target.
  std::vector<binary::KernelInfo> kernels;
  /// Rendered warnings, each line ending in a newline.
  std::string warnings;
};

/// The language that a file name's extension stands for, in any case.
std::optional<Language> getLanguageOfFile(std::string_view name);

/// The targets that have native code.
std::vector<std::string> getTargetNames();

/// The target that the binary for `target` states: "compute_52" for "sm_52",
/// which has only PTX. Nothing if the name is unknown.
std::optional<std::string> getBinaryTarget(std::string_view target);

/// What to compile for a device's chip: the chip itself if it is a target, and
/// else an earlier NVIDIA chip whose code or PTX it runs.
std::string getTargetForChip(std::string_view chip);

/// ".cubin", ".so" and so on.
std::string_view getBinaryExtension(std::string_view target);

/// Compiles `source`, the bytes of a file that diagnostics call `name`. Without
/// a known extension or `options.language`, the contents decide the language.
///
/// An input failure's message is all the rendered diagnostics, ready to print
/// as it is (`file:line:column: error: ...`, the line and a caret). A usage
/// failure's is one sentence without a prefix.
Result<Compilation> compile(std::string_view name, std::string_view source,
                            const CompileOptions &options);

} // namespace coral

#endif // CORAL_COMPILER_COMPILER_H
