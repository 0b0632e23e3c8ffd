//===- Print.cpp - Writes a record to the log -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Freestanding code that becomes bitcode, as the math library does. It copies
// the format and the strings, so a record needs nothing else to be printed.

#include "coral/Debug/Conversion.h"
#include "coral/Debug/Log.h"

using namespace coral::debug;

#define GLOBAL __attribute__((address_space(1)))

namespace {

// A literal would be in no address space.
GLOBAL const char nullText[] = "(null)";

Count add(GLOBAL Count *counter, Count amount) {
  return __scoped_atomic_fetch_add(counter, amount, __ATOMIC_RELAXED,
                                   __MEMORY_SCOPE_DEVICE);
}

/// Counts all bytes, and stores those that it has room for.
class Writer {
public:
  Writer(GLOBAL char *to, Count room) : to(to), room(room) {}

  /// Gives the number of arguments.
  int putMessage(const char *format, const char *arguments) {
    putString(format, Conversion::largest);
    int count = 0;
    unsigned offset = 0;
    for (const char *next = format;
         *next && next - format < Conversion::largest;) {
      if (*next++ != '%')
        continue;
      Conversion conversion(next);
      next = conversion.end;
      if (conversion.kind() == Conversion::Text)
        continue;
      int precision = conversion.precision;
      int stars = (conversion.width == Conversion::fromArgument) +
                  (precision == Conversion::fromArgument);
      for (; stars >= 0; --stars, ++count) {
        unsigned bytes = stars ? 4 : conversion.argumentBytes();
        offset = (offset + bytes - 1) & -bytes;
        Count value = read(arguments + offset, bytes);
        offset += bytes;
        if (stars && conversion.precision == Conversion::fromArgument)
          precision = int(value);
        if (!stars && conversion.kind() == Conversion::String)
          putString(value ? reinterpret_cast<const char *>(value)
                          : (const char *)nullText,
                    precision);
        else
          putNumber(value);
      }
    }
    return count;
  }

  Count size() const { return used; }

private:
  static Count read(const char *from, unsigned bytes) {
    const auto *words = reinterpret_cast<const unsigned *>(from);
    return bytes == 4 ? words[0] : words[0] | Count(words[1]) << 32;
  }

  void put(char byte) {
    if (used < room)
      to[used] = byte;
    ++used;
  }

  void putNumber(Count value) {
    for (unsigned shift = 0; shift < 64; shift += 8)
      put(char(value >> shift));
  }

  void putString(const char *text, int most) {
    if (most < 0 || most > Conversion::largest)
      most = Conversion::largest;
    for (int i = 0; i < most && text[i]; ++i)
      put(text[i]);
    put(0);
  }

  GLOBAL char *to;
  Count room, used = 0;
};

/// Null if the area is full.
GLOBAL char *claim(GLOBAL LogHeader *log, GLOBAL LogArea *area, Count bytes) {
  Count start = add(&area->claimed, bytes);
  if (start + bytes <= area->capacity)
    return reinterpret_cast<GLOBAL char *>(log) + area->offset + start;
  if (start <= area->capacity)
    area->end = start;
  add(&area->lost, 1);
  return nullptr;
}

} // namespace

/// `format` and `arguments` are those of CUDA's vprintf, and so is the result.
extern "C" __attribute__((noinline)) int
__coral_print(GLOBAL LogHeader *log, const char *format, const char *arguments,
              Count workgroup, unsigned barriers, unsigned invocation,
              int isFailure) {
  if (!log) {
    // Another runtime has loaded the binary, and must not miss the failure.
    if (isFailure)
      __builtin_trap();
    return 0;
  }
  if (!format)
    return -1;
  if (isFailure) {
    add(&log->failedInvocations, 1);
    Count rank = LogRecord{workgroup, barriers, invocation}.rank();
    if (__scoped_atomic_fetch_max(&log->firstFailure, rank, __ATOMIC_RELAXED,
                                  __MEMORY_SCOPE_DEVICE) > rank)
      return 0;
  }

  // The first round measures, and the second writes.
  Writer writer(nullptr, 0);
  for (GLOBAL char *place = nullptr;;) {
    int count = writer.putMessage(format, arguments);
    if (place)
      return count;
    Count bytes =
        (sizeof(LogRecord) + writer.size() + LogRecord::alignment - 1) &
        -Count(LogRecord::alignment);
    place = claim(log, isFailure ? &log->failures : &log->prints, bytes);
    if (!place)
      return count;
    auto *record = reinterpret_cast<GLOBAL LogRecord *>(place);
    record->workgroup = workgroup;
    record->barriers = barriers;
    record->invocation = invocation;
    record->bytes = bytes;
    writer = Writer(place + sizeof(LogRecord), writer.size());
  }
}
