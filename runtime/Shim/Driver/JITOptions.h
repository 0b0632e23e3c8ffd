//===- JITOptions.h - The options and logs of a compilation ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SHIM_DRIVER_JITOPTIONS_H
#define CORAL_RUNTIME_SHIM_DRIVER_JITOPTIONS_H

#include "Shim/Driver/Session.h"
#include "coral/Support/Text.h"

#include <cstdio>
#include <cstring>

namespace coral::shim {

/// What diagnostics call an image that came from no file.
constexpr const char *inMemory = "<module>";

/// The options of the compiler. Those that cannot change a result are ignored.
struct JITOptions {
  enum Key {
    WallTime = 2,
    InfoLog,
    InfoLogBytes,
    ErrorLog,
    ErrorLogBytes,
    /// From here to `LastSemantic`: symbols of the host, and floating point.
    FirstSemantic = 17,
    LastSemantic = 24,
    Last = 34,
  };

  Code check() const {
    if (count && (!keys || !values))
      return InvalidValue;
    for (int key : std::span(keys, count)) {
      if (key < 0 || key > Last)
        return InvalidValue;
      if (key >= FirstSemantic && key <= LastSemantic)
        return refuse(concat("the JIT option number ", key));
    }
    return Success;
  }

  void **find(Key key) const {
    const int *found = std::find(keys, keys + count, key);
    return found == keys + count ? nullptr : &values[found - keys];
  }

  void writeLog(Key bufferKey, Key bytesKey, const std::string &text) const {
    void **buffer = find(bufferKey), **bytes = find(bytesKey);
    auto room = buffer && *buffer && bytes ? uint32_t(addressOf(*bytes)) : 0;
    if (room == 0)
      return;
    std::snprintf(static_cast<char *>(*buffer), room, "%s", text.c_str());
    *bytes = pointerTo(std::min<size_t>(room - 1, text.size()));
  }

  void finish(Code code, const std::string &log, float milliseconds) const {
    writeLog(InfoLog, InfoLogBytes, code ? "" : log);
    writeLog(ErrorLog, ErrorLogBytes, code ? log : "");
    if (void **time = find(WallTime))
      std::memcpy(static_cast<void *>(time), &milliseconds,
                  sizeof milliseconds);
  }

  const int *keys = nullptr;
  void **values = nullptr;
  unsigned count = 0;
};

/// Loads an image on the idle device, writes the logs, and prints them too.
Code loadAndLog(Session &session, const std::string &name, binary::Bytes bytes,
                const JITOptions &options, LoadedImage &image);

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_DRIVER_JITOPTIONS_H
