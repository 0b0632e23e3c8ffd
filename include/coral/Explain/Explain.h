//===- Explain.h - Why a kernel is slow or wrong --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_EXPLAIN_EXPLAIN_H
#define CORAL_EXPLAIN_EXPLAIN_H

#include "coral/Compiler/Compiler.h"
#include "coral/Emulator/Profile.h"
#include "coral/Explain/Report.h"

#include <functional>

namespace coral::explain {

/// One launch in the emulator.
struct Measurement {
  emu::Profile profile;
  /// The launch's parameter block, by which buffers get their names.
  std::vector<uint8_t> params;
};

struct ExplainOptions {
  CompileOptions compile;
  /// For kernels that leave the workgroup size to the launch.
  std::optional<std::array<uint32_t, 3>> block;
  uint32_t dynamicSharedBytes = 0;

  struct Roofs {
    double f32, f64, bandwidth;
  };
  /// In place of those of the target's usual card.
  std::optional<Roofs> roofs;

  /// If set, runs a cubin's one kernel, or the entry, on the chip named.
  std::function<Result<Measurement>(std::string_view chip,
                                    std::span<const uint8_t> cubin)>
      measure;
};

struct Explanation {
  Report report;
  /// The compiler's, rendered.
  std::string warnings;
};

/// `bytes` is source in any language, or a binary, which names its own target.
/// Failures are as for `compile`. Files that line tables name are read, to be
/// shown.
Result<Explanation> explain(std::string_view name, std::string_view bytes,
                            const ExplainOptions &options);

} // namespace coral::explain

#endif // CORAL_EXPLAIN_EXPLAIN_H
