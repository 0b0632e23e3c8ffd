//===- Report.h - What `coral explain` has found out ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Plain data, from which every form of output is made. See docs/explain.md.

#ifndef CORAL_EXPLAIN_REPORT_H
#define CORAL_EXPLAIN_REPORT_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coral::explain {

struct SourceFile {
  std::string name;
  /// Empty if the file is binary or absent. Valid UTF-8 without control
  /// characters, so they are safe to show in a terminal.
  std::vector<std::string> lines;
};

struct Place {
  /// An index into Report::files.
  unsigned file = 0;
  /// From one; zero if it is unknown.
  unsigned line = 0;

  auto operator<=>(const Place &) const = default;
};

enum class Severity : uint8_t { Note, Warning, Error };
enum class Category : uint8_t { Performance, Correctness };

struct Finding {
  std::string id;
  Severity severity = Severity::Warning;
  Category category = Category::Performance;
  Place place;
  std::string message, fix;
  /// The other half of a race, for example.
  std::optional<Place> related;
};

enum class Kind : uint8_t {
  Integer,
  Float,
  F64,
  Special, ///< Transcendentals and conversions.
  Move,
  Uniform, ///< Arithmetic that is done once for the warp.
  Global,
  Shared,
  Local,
  Constant,
  Warp,
  Barrier,
  Control,
};
constexpr unsigned numKinds = unsigned(Kind::Control) + 1;

struct ListedInstruction {
  uint64_t address = 0;
  std::string text;
  Kind kind = Kind::Integer;
  Place place;
  /// How often the average warp issues it, and the cycles that all those take.
  double executions = 0, cycles = 0;
  /// The live registers of the first class.
  unsigned live = 0;
};

struct RegisterClass {
  std::string name;
  /// One more than the highest that the code names.
  unsigned used = 0;
  /// The most that are live at once, and where.
  unsigned peak = 0;
  Place peakPlace;
};

struct Occupancy {
  enum class Limit : uint8_t { Warps, Registers, SharedMemory, Workgroups };

  /// On one multiprocessor; all zero if a workgroup does not fit.
  unsigned workgroups = 0, warps = 0;
  unsigned maxWarps = 0;
  Limit limit = Limit::Warps;

  double fraction() const { return double(warps) / maxWarps; }
};

enum class AccessKind : uint8_t { Load, Store, Atomic };

/// The accesses of one source line that are alike.
struct Access {
  Place place;
  /// Global, Shared or Local.
  Kind space = Kind::Global;
  AccessKind kind = AccessKind::Load;
  /// For one invocation.
  unsigned bytes = 0;
  /// May be empty.
  std::string variable;
  /// By the average warp.
  double requests = 0;
  /// Sectors or wavefronts of the average request. Both are zero in local
  /// memory, and in an estimate whose addresses depend on data.
  double actual = 0, ideal = 0;

  bool hasCost() const { return actual > 0; }
  double efficiency() const { return ideal / actual; }
};

/// The branches of one source line at which a warp's lanes part.
struct Branch {
  Place place;
  double executions = 0;
  /// The share of those at which they do; nothing if data decides.
  std::optional<double> divergence;
};

struct Roofline {
  std::string device;
  double peakF32 = 0, peakF64 = 0; ///< GFLOP/s
  double bandwidth = 0;            ///< GB/s

  /// Of the average invocation. Each distinct sector counts once.
  double flopsF32 = 0, flopsF64 = 0, bytes = 0;
  /// "memory", or the busiest unit.
  std::string bound;
  /// The least time that the device takes for each invocation.
  double nanoseconds = 0;

  double flops() const { return flopsF32 + flopsF64; }
  double intensity() const { return bytes > 0 ? flops() / bytes : 0; }
  double attainable() const {
    return nanoseconds > 0 ? flops() / nanoseconds : 0;
  }
};

/// What the `cpu` target did; see "The record" in docs/cpu.md.
struct Vectorisation {
  struct Remark {
    Place place;
    std::string kind;
    unsigned count = 0;
  };

  unsigned width = 1;
  std::string schedule, reason;
  Place place;
  std::vector<Remark> remarks;
};

struct KernelReport {
  std::string name;
  Place place;
  std::array<uint32_t, 3> workgroupSize{};
  /// Neither the kernel nor the user gave it.
  bool isSizeAssumed = false;
  /// The warps that the emulator ran; zero if the counts are estimates.
  uint64_t measuredWarps = 0;

  unsigned registers = 0;
  std::vector<RegisterClass> registerClasses;
  uint32_t sharedBytes = 0, stackBytes = 0, spillBytes = 0;
  std::optional<Occupancy> occupancy;
  std::optional<Vectorisation> vectorisation;
  std::optional<Roofline> roofline;

  std::vector<Access> accesses;
  std::vector<Branch> branches;
  std::vector<ListedInstruction> instructions;
  /// The most severe first, then by place.
  std::vector<Finding> findings;

  struct Mix {
    unsigned instructions = 0;
    double executions = 0, cycles = 0;
  };
  std::array<Mix, numKinds> mixByKind() const;
  Mix mix() const;

  struct Traffic {
    double requests = 0, actual = 0, ideal = 0;
  };
  /// The sum over the accesses that have a cost, for the average warp.
  Traffic traffic(Kind space) const;
};

struct Report {
  std::string target;
  /// The first is the input.
  std::vector<SourceFile> files;
  std::vector<KernelReport> kernels;
  /// Those that belong to no kernel.
  std::vector<Finding> findings;

  /// Empty if it is unknown.
  std::string_view textAt(Place place) const;
  /// "file:line", or the file alone.
  std::string describe(Place place) const;
};

// The spellings of the JSON report.
std::string_view getName(Severity severity);
std::string_view getName(Category category);
std::string_view getName(Kind kind);
std::string_view getName(AccessKind kind);
std::string_view getName(Occupancy::Limit limit);

/// Any bytes as one line of UTF-8, with tabs expanded and no control character.
std::string makePrintable(std::string_view bytes);

} // namespace coral::explain

#endif // CORAL_EXPLAIN_REPORT_H
