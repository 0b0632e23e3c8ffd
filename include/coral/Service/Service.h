//===- Service.h - The compiler behind JSON-RPC ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/service.md gives the protocol and the limits.

#ifndef CORAL_SERVICE_SERVICE_H
#define CORAL_SERVICE_SERVICE_H

#include "coral/Support/Result.h"

#include <chrono>
#include <cstdint>
#include <vector>

namespace coral::service {

enum class LogLevel { Trace, Debug, Info, Warn, Error };

using Duration = std::chrono::duration<double>;

struct Limits {
  uint64_t workers = 1;
  uint64_t connections = 256;
  /// Compilations that wait for a worker.
  uint64_t queue = 128;
  uint64_t requestBytes = 8 << 20;
  uint64_t cacheBytes = 64 << 20;
  /// The heap of one worker.
  uint64_t compileBytes = uint64_t(2) << 30;
  Duration compileTime{60};
  /// To finish a request that has begun, or to take an answer.
  Duration clientTime{30};
  Duration idleTime{300};
  Duration drainTime{30};
};

struct Settings {
  /// Holds the socket, its link and the discovery file.
  std::string folder;
  std::string family = "default";
  /// The stem of the link's name.
  std::string domain = "shader";
  /// "HOST:PORT", or "none".
  std::string tcp = "127.0.0.1:0";
  /// If empty, the folder is searched for a registry.
  std::string registry;
  Duration heartbeat{45};
  Limits limits;
  LogLevel logLevel = LogLevel::Info;

  std::string version;
  /// With these arguments and then Limits::compileBytes, the running program
  /// must call runWorker.
  std::vector<std::string> workerArguments;

  /// Takes what coralReef's environment variables say.
  Status readEnvironment();
};

/// The level of a name such as "debug".
std::optional<LogLevel> parseLogLevel(std::string_view name);

/// Serves until a signal asks it to stop.
Status serve(const Settings &settings);

/// Compiles for the server that started this process. Returns only if there is
/// none.
Status runWorker(uint64_t compileBytes);

/// The target that an architecture stands for, in coralReef's spelling or in
/// Coral's. The target may not exist.
std::string getTargetOfArchitecture(std::string_view name);

} // namespace coral::service

#endif // CORAL_SERVICE_SERVICE_H
