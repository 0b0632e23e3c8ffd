//===- Identity.h - What the service says about itself --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_IDENTITY_H
#define CORAL_LIB_SERVICE_IDENTITY_H

#include "Protocol.h"

namespace coral::service {

/// Clients and registries know the compiler by coralReef's name.
constexpr llvm::StringLiteral serviceName = "coralreef-core";

struct Identity {
  std::string version, family;
  std::string socket;
  /// Empty if there is no TCP socket.
  std::string tcp;

  /// The result of a method that describes the service, if `method` is one.
  std::optional<json::Object> answer(llvm::StringRef method) const;

  /// The result of `identity.get`, which a registry is also sent.
  json::Object describe() const;
  json::Object getHeartbeat() const;
  json::Object getDiscoveryFile() const;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_IDENTITY_H
