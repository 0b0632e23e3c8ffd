//===- Analyses.h - What is read from LLVM IR and from PTX ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_EXPLAIN_ANALYSES_H
#define CORAL_LIB_EXPLAIN_ANALYSES_H

#include "Sources.h"
#include "coral/Compiler/Compiler.h"

#include <map>
#include <set>

namespace coral::isa {
struct Chip;
} // namespace coral::isa

namespace coral::ptx {
struct Program;
} // namespace coral::ptx

namespace coral::explain {

/// One kernel of a module at the waist.
struct Subject {
  llvm::Function &function;
  const binary::KernelInfo &info;
  Sources &sources;
  Language language;
};

/// For a kernel that leaves it to the launch: the usual size for the axes that
/// it reads, or less if that would overrun its workgroup variables.
std::array<uint32_t, 3> guessWorkgroupSize(const Subject &subject);

/// Finds races in workgroup memory, and barriers that only some invocations
/// reach. The kernel must not be optimised, since that assumes it has neither.
void checkSynchronization(const Subject &subject, KernelReport &kernel);

/// For a target whose f64 is slow, before the math library is linked.
void checkPrecision(const Subject &subject, KernelReport &kernel);

/// The private arrays that the optimiser has left in memory.
std::vector<Finding> findLocalArrays(const Subject &subject);

/// What an average warp does.
struct Behaviour {
  std::vector<Access> accesses;
  std::vector<Branch> branches;
  /// How often it runs an instruction of each line. Only in estimates.
  std::map<Place, double> frequencies;
  /// The lines that call a subroutine as a matter of course.
  std::set<Place> callers;
  /// For one invocation.
  double flopsF32 = 0, flopsF64 = 0, bytes = 0;
};

/// With a `chip` the code is as the SASS back end has left it. Other back ends
/// have yet to join neighbouring accesses.
Behaviour estimate(const Subject &subject, std::array<uint32_t, 3> block,
                   const isa::Chip *chip);

/// Gathers accesses into the rows of a report.
class AccessTable {
public:
  /// `weight` is that of the access in its row's cost. It differs from the
  /// requests for code that an estimate has reached only on purpose.
  void add(const Access &access, double weight);
  std::vector<Access> take() const;

private:
  using Key = std::tuple<Place, Kind, AccessKind, std::string, unsigned, int>;
  std::map<Key, std::pair<Access, double>> rows;
};

/// Whether an access is uncoalesced, or has bank conflicts, to a degree that
/// is worth a finding.
bool isCostly(const Access &access);

/// The findings of each entry point, and under "" those of the file.
std::map<std::string, std::vector<Finding>>
checkPTX(const ptx::Program &program);

/// Adds the findings that follow from a report's figures, and sorts them all.
void addFindings(KernelReport &kernel);

} // namespace coral::explain

#endif // CORAL_LIB_EXPLAIN_ANALYSES_H
