//===- RuntimeFolder.h - The files by which clients find a server ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_RUNTIMEFOLDER_H
#define CORAL_LIB_SERVICE_RUNTIMEFOLDER_H

#include "EventLoop.h"

namespace coral::service {

/// One server's share of a folder that other services use too. Its destructor
/// leaves nothing of that server behind.
class RuntimeFolder {
public:
  explicit RuntimeFolder(const Settings &settings);
  RuntimeFolder(const RuntimeFolder &) = delete;
  ~RuntimeFolder();

  /// Fails if the family has a running server. Removes what a dead one left.
  Status claim(EventLoop &loop);
  /// Makes the link and the discovery file.
  Status publish(std::string discovery);
  /// Removes those and the socket.
  void withdraw();

  const std::string &getPath() const { return folder; }
  const std::string &getSocket() const { return socket; }
  /// For temporary files.
  std::string getScratch() const { return own + "/workers"; }

private:
  Status checkFolder() const;
  Status lock();

  std::string folder, socket, link, discoveryFile;
  /// A private folder. A lock on it lasts exactly as long as the server.
  std::string own;
  int lockDescriptor = -1;
  bool ownsSocket = false;
  std::string published;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_RUNTIMEFOLDER_H
