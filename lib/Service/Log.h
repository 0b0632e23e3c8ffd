//===- Log.h - The server's messages --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_LOG_H
#define CORAL_LIB_SERVICE_LOG_H

#include "coral/Service/Service.h"
#include "coral/Support/Text.h"

#include <cstdio>

namespace coral::service {

/// Writes lines to standard error.
class Log {
public:
  explicit Log(LogLevel least) : least(least) {}

  template <typename... Pieces>
  void operator()(LogLevel level, const Pieces &...pieces) const {
    if (level >= least)
      std::fputs(concat("coral: ", level == LogLevel::Warn ? "warning: " : "",
                        pieces..., "\n")
                     .c_str(),
                 stderr);
  }

private:
  LogLevel least;
};

/// "0.5 s".
inline std::string toText(Duration time) {
  char text[32];
  std::snprintf(text, sizeof text, "%g s", time.count());
  return text;
}

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_LOG_H
