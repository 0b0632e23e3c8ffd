//===- HTTP.h - One request as an HTTP POST -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// barraCuda repeats a failed call in this form.

#ifndef CORAL_LIB_SERVICE_HTTP_H
#define CORAL_LIB_SERVICE_HTTP_H

#include "Protocol.h"

namespace coral::service {

/// What comes before the body.
class HTTPHead {
public:
  /// Nothing unless the line starts an HTTP request.
  static std::optional<HTTPHead> start(llvm::StringRef line);

  /// Takes the next line. The empty one completes the head.
  void add(llvm::StringRef line);
  bool isComplete() const { return complete; }

  /// Makes a line of JSON-RPC the last response of the connection.
  void wrap(std::vector<SharedText> &response) const;

  /// The part of the body that is still to come.
  uint64_t bodyBytes = 0;
  std::optional<Reply> refusal;

private:
  void refuse(llvm::StringRef newStatus, llvm::StringRef why);

  llvm::StringRef status = "200 OK";
  bool complete = false, hasLength = false;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_HTTP_H
