//===- Log.h - The memory that kernels print into -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The contract between lib/Debug/Device and the runtime; see docs/sanitize.md.
// It includes nothing, because device code reads it.

#ifndef CORAL_DEBUG_LOG_H
#define CORAL_DEBUG_LOG_H

namespace coral::debug {

using Count = __UINT64_TYPE__;

/// A module that prints has this variable. The loader stores the address of a
/// LogHeader there.
constexpr const char *logVariable = "__coral_log";

/// A run of records, which invocations claim by adding to `claimed`.
struct LogArea {
  /// From the start of the log.
  Count offset;
  Count capacity;
  Count claimed;
  /// Once `claimed` is beyond the capacity: where the last record ends, and how
  /// many found no room.
  Count end, lost;
};

struct LogHeader {
  /// Apart, so that no amount of printing hides a failure.
  LogArea prints, failures;
  Count failedInvocations;
  /// The greatest `rank()` of a failure. Only one that raises it is recorded.
  Count firstFailure;
};

/// The format follows, with its zero, and then the arguments: a string with its
/// zero, or else 8 bytes.
struct LogRecord {
  static constexpr unsigned alignment = 8;

  /// In the launch, x first.
  Count workgroup;
  /// How many barriers the invocation had passed.
  unsigned barriers;
  /// In the workgroup.
  unsigned invocation;
  /// With this header and padding.
  Count bytes;

  /// Higher for what comes earlier in the order of the output.
  constexpr Count rank() const {
    constexpr unsigned mostBarriers = (1 << 14) - 1;
    return ~(workgroup << 24 |
             (barriers < mostBarriers ? barriers : mostBarriers) << 10 |
             invocation);
  }
};

} // namespace coral::debug

#endif // CORAL_DEBUG_LOG_H
