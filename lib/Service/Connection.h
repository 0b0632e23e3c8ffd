//===- Connection.h - One client ------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_CONNECTION_H
#define CORAL_LIB_SERVICE_CONNECTION_H

#include "HTTP.h"

namespace coral::service {

using ReplyHandler = std::function<void(Reply)>;

/// Reads a request, waits for its reply, writes that, and only then reads on.
/// So answers keep their order, and a client holds one request's worth of
/// memory however much it sends.
class Connection {
public:
  class Owner {
  public:
    virtual ~Owner() = default;
    /// Calls `done` once, now or later. The connection lasts until then.
    virtual void answer(const Request &request, ReplyHandler done) = 0;
    /// Destroys the connection.
    virtual void close(Connection &connection) = 0;

    /// Of the requests and replies of all connections.
    uint64_t heldBytes = 0;
  };

  Connection(Owner &owner, EventLoop &loop, const Limits &limits,
             std::unique_ptr<Stream> stream)
      : owner(owner), limits(limits), stream(std::move(stream)), timer(loop),
        reader(limits.requestBytes) {}
  ~Connection() { hold(0); }

  void serve() { awaitRequest(); }
  /// Sends the error and closes.
  void refuse(const Reply &reply);
  /// Closes once what the client has already sent is answered.
  void drain();

private:
  enum class State { Idle, Reading, Answering };

  void awaitRequest();
  void read();
  void consume();
  void feed(llvm::StringRef bytes);
  bool takeLine();
  void answer();
  void send(llvm::StringRef id, const Reply &reply);
  void resetReader();
  void hold(uint64_t bytes);
  void close() { owner.close(*this); }

  Owner &owner;
  const Limits &limits;
  std::unique_ptr<Stream> stream;
  Timer timer;
  RequestReader reader;
  std::optional<HTTPHead> http;

  State state = State::Idle;
  /// Read from the stream, but not yet consumed.
  llvm::StringRef pending;
  uint64_t heldBytes = 0;
  bool isLastRequest = false, isDraining = false;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_CONNECTION_H
