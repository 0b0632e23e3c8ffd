//===- Events.h - What a sanitized kernel tells the host ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The contract between lib/Debug/Sanitize.cpp and runtime/Sanitizer.

#ifndef CORAL_DEBUG_EVENTS_H
#define CORAL_DEBUG_EVENTS_H

#include <cstdint>

namespace coral::debug {

/// The first operands of an event are the same for all: a site, and the
/// invocation's index in its workgroup. The others are a, b, c and an Origin.
enum class Event : uint32_t {
  /// An invocation of workgroup a starts.
  Start,
  /// The variable that the site names has b bytes at a, in Memory c.
  Declare,
  /// These access b bytes at a. c is where the pointer stems from, or zero. The
  /// origin is that of the value written. They give the origin of the value
  /// read, or `refused`.
  Read,
  Write,
  AtomicRead,
  AtomicWrite,
  AtomicUpdate,
  AtomicExchange,
  /// The invocation leaves a barrier: its workgroup's, or one for the lanes a.
  Barrier,
  SubgroupBarrier,
  /// For the whole device if a is not zero, else for the workgroup.
  Fence,
  /// The index a is not below the count b. The site's text says what it is for.
  BadIndex,
  /// A value with an origin has the Effect a.
  Use,
};

enum class Memory : uint8_t { Private, Workgroup, Storage, Constant };
enum class Effect : uint8_t { Branch, Address, Store, Subgroup, Print };

/// Where a value was read from memory that nothing had written, or zero.
using Origin = uint32_t;
/// With a site's number: there, from a variable that is not in memory.
constexpr Origin variableOrigin = 1U << 31;
/// The access must not happen.
constexpr Origin refused = variableOrigin - 1;

using Hook = Origin(void *context, Event event, uint32_t site,
                    uint32_t invocation, uint64_t a, uint64_t b, uint64_t c,
                    Origin origin);

/// A variable for a `Hook *` and its context, which the host fills in.
constexpr const char *hookVariable = "__coral_sanitizer";
/// A variable with five strings for each site, each ending in a zero: the file,
/// the line, the column, the source line with a caret under it, and a text.
constexpr const char *sitesVariable = "__coral_sites";

} // namespace coral::debug

#endif // CORAL_DEBUG_EVENTS_H
