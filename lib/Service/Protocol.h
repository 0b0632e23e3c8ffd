//===- Protocol.h - Requests and replies of JSON-RPC ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_PROTOCOL_H
#define CORAL_LIB_SERVICE_PROTOCOL_H

#include "EventLoop.h"

#include "llvm/Support/JSON.h"

namespace coral::service {

namespace json = llvm::json;

/// Each has coralReef's code and prefix.
enum class ErrorKind {
  Transport, ///< What was sent is not a request.
  Dispatch,  ///< The method is unknown, or its parameters are wrong.
  Handler,   ///< The compilation failed.
  Internal,  ///< The server cannot do it now.
};

/// The `result` or the `error` of a response.
struct Reply {
  bool isError = false;
  /// A JSON object on one line.
  SharedText text;

  static Reply result(const json::Value &value);
  static Reply error(ErrorKind kind, const llvm::Twine &message);

  /// The pieces of the response's line. `id` is JSON.
  std::vector<SharedText> respondTo(llvm::StringRef id) const;
};

std::string toText(const json::Value &value);
/// A JSON string of any bytes.
json::Value toValue(std::string text);
/// Text from a client, short and plain enough for a message.
std::string quote(llvm::StringRef text);

struct Request {
  /// JSON, as is `params`.
  std::string id = "null";
  std::string method;
  llvm::StringRef params = "null";
  /// Set if this is no request, or is beyond a limit.
  std::optional<Reply> refusal;
};

/// Takes a request piece by piece. It parses only the envelope, and leaves what
/// is nested in that to a worker. So the server's time and memory stay small
/// for any request, and even one that is too large is refused with its own id.
class RequestReader {
public:
  static constexpr unsigned mostDepth = 64;
  static constexpr size_t mostEnvelopeBytes = 16 << 10;

  explicit RequestReader(size_t mostBytes) : mostBytes(mostBytes) {}

  void feed(llvm::StringRef bytes);
  /// Keeps no more of the request, whose answer will be `reply`.
  void refuse(Reply reply);
  /// What has been fed, unless the request is refused.
  llvm::StringRef getText() const { return text; }
  /// The result points into the reader.
  Request finish() const;

private:
  void skim(char byte);
  std::optional<Reply> readEnvelope(Request &request) const;

  size_t mostBytes;
  std::string text;
  std::optional<Reply> refusal;

  /// The request with `[i]` in place of its i-th nested array or object.
  std::string envelope;
  /// Where each of those begins and ends in `text`.
  std::vector<std::pair<size_t, size_t>> nested;
  size_t position = 0;
  size_t depth = 0;
  bool isInString = false, isEscaped = false;
};

/// Parses JSON from a source that may nest it too deeply for the parser.
std::optional<json::Value> parseShallow(llvm::StringRef text);

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_PROTOCOL_H
