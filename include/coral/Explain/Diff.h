//===- Diff.h - Comparing two reports -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_EXPLAIN_DIFF_H
#define CORAL_EXPLAIN_DIFF_H

#include "coral/Explain/Report.h"
#include "coral/Support/Result.h"

#include <map>

namespace coral::explain {

/// The part of a JSON report that is compared.
struct Summary {
  struct Kernel {
    std::string name;
    bool isMeasured = false;
    /// Those of the metrics that the target has.
    std::map<std::string_view, double> metrics;
    std::vector<Finding> findings;
  };

  /// What to call this side.
  std::string label;
  std::string target;
  std::vector<Kernel> kernels;
  std::vector<Finding> findings;
};

/// Whether the text is meant as a saved report rather than as source.
bool isSavedReport(std::string_view text);
Result<Summary> readSummary(std::string label, std::string_view json);

struct Difference {
  enum class Verdict : uint8_t { Same, Changed, Better, Worse };

  struct Metric {
    std::string_view name;
    double before = 0, after = 0;
    Verdict verdict = Verdict::Same;
  };
  struct Kernel {
    /// One is empty if only the other side has the kernel, and both for the
    /// findings of the file itself.
    std::string before, after;
    std::vector<Metric> metrics;
    std::vector<Finding> added, removed;
    /// One side was measured and the other estimated, so counts are left out.
    bool mixesCounts = false;
  };

  std::vector<Kernel> kernels;
  unsigned regressions = 0;
};

/// A metric has to move by more than `threshold`, a fraction, to count.
Difference compare(const Summary &before, const Summary &after,
                   double threshold);

std::string renderText(const Summary &before, const Summary &after,
                       const Difference &difference, bool colour);
std::string renderJSON(const Summary &before, const Summary &after,
                       const Difference &difference);

} // namespace coral::explain

#endif // CORAL_EXPLAIN_DIFF_H
