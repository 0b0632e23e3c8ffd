//===- Registry.h - Registration and heartbeats ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_REGISTRY_H
#define CORAL_LIB_SERVICE_REGISTRY_H

#include "Identity.h"
#include "Log.h"

namespace coral::service {

/// Tells the ecosystem's registry about the service, if one is configured or
/// announces itself in the folder. The registry may come late, or restart.
class Registration {
public:
  Registration(EventLoop &loop, const Settings &settings, std::string folder,
               const Identity &identity);

private:
  void beat();
  void call(llvm::StringRef method, json::Object params);
  void readAnswer();
  void finish(llvm::StringRef problem);

  EventLoop &loop;
  const Settings &settings;
  Log log;
  std::string folder;
  const Identity &identity;
  Timer timer;

  /// The call in progress.
  std::unique_ptr<Stream> stream;
  std::string answer;
  uint64_t calls = 0;
  /// The registry's socket, and how its last call went.
  std::string path;
  bool isRegistered = false, hasFailed = false;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_REGISTRY_H
