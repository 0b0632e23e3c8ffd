//===- HostABI.h - How the cpu device calls a cpu binary ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The contract between lib/Target/CPU and runtime/CPU; see docs/cpu.md. Any
// change to a layout or a value here needs a new `abiVersion`.

#ifndef CORAL_BINARY_HOSTABI_H
#define CORAL_BINARY_HOSTABI_H

#include <array>
#include <cstdint>
#include <string_view>

namespace coral::binary::host {

constexpr uint32_t abiVersion = 2;
constexpr uint32_t subgroupSize = 32;
/// The alignment of the parameter block, workgroup memory and frames.
constexpr uint32_t memoryAlignment = 64;

/// A `uint32_t`: the `abiVersion` that the binary follows.
constexpr const char *versionSymbol = "coral.version";
/// A C string: the processor features that the code uses, separated by commas.
constexpr const char *featuresSymbol = "coral.features";
/// A `Stop`. Every loop polls it, and leaves the kernel unless it is `No`.
constexpr const char *stopSymbol = "coral.stop";
/// The symbol of a kernel starts with one of these, which says whether it is a
/// `RunFunction`, a `PhasesFunction` or a `ResumeFunction`.
constexpr std::string_view runPrefix = "coral.run.";
constexpr std::string_view phasesPrefix = "coral.phases.";
constexpr std::string_view resumePrefix = "coral.resume.";
/// A section with a C string of JSON, which says what was vectorised. The
/// device does not read it.
constexpr std::string_view simdSection = ".coral.simd";
/// Comes before the name of a variable that the host may read and write.
constexpr std::string_view variablePrefix = "coral.variable.";

enum class Stop : uint32_t { No, Cancelled, Trapped };

/// What all invocations of a workgroup share. It is constant during a call.
struct Workgroup {
  std::array<uint32_t, 3> id;
  std::array<uint32_t, 3> count;
  std::array<uint32_t, 3> size;
  /// What the launch adds to `memory`.
  uint32_t dynamicBytes;
  const uint8_t *params;
  uint8_t *memory;
};

/// What a suspended invocation waits for.
enum class Wait : uint8_t {
  /// The invocation has exited.
  Forever,
  /// All live invocations of the workgroup.
  Barrier,
  // The rest wait for the live lanes in `Subgroup::mask`, and then replace
  // `Subgroup::value` by that of the lane `Subgroup::source`...
  Shuffle,
  // ...or by a reduction over those lanes.
  Add,
  SMin,
  SMax,
  UMin,
  UMax,
  And,
  Or,
  Xor,
  /// An `Or` over the lanes that are at this very place once no other can run.
  Active,
};

/// Where an invocation goes on, and what it waits for until then. Region 0 is
/// the start of the kernel.
constexpr uint32_t makeState(uint32_t region, Wait wait) {
  return region << 8 | static_cast<uint32_t>(wait);
}
constexpr uint32_t regionOf(uint32_t state) { return state >> 8; }
constexpr Wait waitOf(uint32_t state) { return Wait(state & 0xff); }

/// Where the lanes of one subgroup say why they suspended.
struct alignas(memoryAlignment) Subgroup {
  using PerLane = std::array<uint32_t, subgroupSize>;
  PerLane state;
  PerLane mask;
  PerLane value;
  PerLane source;
  /// The index of lane 0 in the workgroup.
  uint32_t firstInvocation;
};

/// A kernel that never suspends: runs a whole workgroup. `frame` has
/// KernelInfo::stackBytes bytes.
using RunFunction = void(const Workgroup *workgroup, uint8_t *frame);

/// Runs a whole workgroup, barriers included. `frame` has
/// KernelInfo::stackBytes bytes for each invocation of a workgroup whose x
/// extent is rounded up to a multiple of `subgroupSize`.
using PhasesFunction = RunFunction;

/// Runs the `lanes` (not none) of a subgroup from the start of `region` until
/// each suspends or exits. `frame` has `subgroupSize` times
/// KernelInfo::stackBytes bytes, and belongs to that subgroup.
using ResumeFunction = void(const Workgroup *workgroup, uint8_t *frame,
                            Subgroup *subgroup, uint32_t region,
                            uint32_t lanes);

/// An x86-64 extension that code may use, and where CPUID reports it.
struct Feature {
  enum Register : uint8_t { EAX, EBX, ECX, EDX };

  /// As LLVM spells it.
  std::string_view name;
  uint32_t leaf;
  Register reg;
  uint8_t bit;
  /// The bits of XCR0 by which the system promises to save its registers.
  uint8_t savedState = 0;
};

constexpr uint8_t avxState = 0x06;
constexpr uint8_t avx512State = 0xe6;
constexpr Feature features[] = {
    {"sse3", 1, Feature::ECX, 0},
    {"ssse3", 1, Feature::ECX, 9},
    {"sse4.1", 1, Feature::ECX, 19},
    {"sse4.2", 1, Feature::ECX, 20},
    {"sse4a", 0x80000001, Feature::ECX, 6},
    {"popcnt", 1, Feature::ECX, 23},
    {"lzcnt", 0x80000001, Feature::ECX, 5},
    {"bmi", 7, Feature::EBX, 3},
    {"bmi2", 7, Feature::EBX, 8},
    {"avx", 1, Feature::ECX, 28, avxState},
    {"avx2", 7, Feature::EBX, 5, avxState},
    {"f16c", 1, Feature::ECX, 29, avxState},
    {"fma", 1, Feature::ECX, 12, avxState},
    {"fma4", 0x80000001, Feature::ECX, 16, avxState},
    {"avx512f", 7, Feature::EBX, 16, avx512State},
    {"avx512dq", 7, Feature::EBX, 17, avx512State},
    {"avx512cd", 7, Feature::EBX, 28, avx512State},
    {"avx512bw", 7, Feature::EBX, 30, avx512State},
    {"avx512vl", 7, Feature::EBX, 31, avx512State},
};

} // namespace coral::binary::host

#endif // CORAL_BINARY_HOSTABI_H
