//===- EventLoop.h - Sockets, timers and signals --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The part of Asio that the service needs, so that one file compiles it. All
// runs on one thread. No callback is called before its operation returns, or
// after its object is destroyed, and a callback may destroy that object.

#ifndef CORAL_LIB_SERVICE_EVENTLOOP_H
#define CORAL_LIB_SERVICE_EVENTLOOP_H

#include "coral/Service/Service.h"

#include "llvm/ADT/StringRef.h"

#include <functional>
#include <memory>

namespace coral::service {

using SharedText = std::shared_ptr<const std::string>;

inline SharedText share(std::string text) {
  return std::make_shared<const std::string>(std::move(text));
}

class EventLoop {
public:
  EventLoop();
  ~EventLoop();

  /// Calls `handler` each time that the signal arrives.
  void onSignal(int number, std::function<void()> handler);
  /// Runs callbacks until one calls `stop`.
  void run();
  void stop();

  struct State;
  const std::unique_ptr<State> state;
};

class Timer {
public:
  explicit Timer(EventLoop &loop);
  Timer(const Timer &) = delete;
  ~Timer() { cancel(); }

  /// Replaces the wait in progress.
  void start(Duration delay, std::function<void()> expired);
  void cancel();

private:
  struct State;
  std::shared_ptr<State> state;
};

/// A stream socket, with at most one read and one write in progress.
class Stream {
public:
  struct State;
  explicit Stream(std::shared_ptr<State> state) : state(std::move(state)) {}
  Stream(const Stream &) = delete;
  ~Stream();

  /// Takes over a connected Unix socket.
  static std::unique_ptr<Stream> adopt(EventLoop &loop, int descriptor);
  /// Connects to a Unix socket, without waiting for a server that is behind.
  static Result<std::unique_ptr<Stream>> connect(EventLoop &loop,
                                                 const std::string &path);

  /// The bytes last until the next read. There are none at the end of the
  /// stream, or after an error.
  void read(std::function<void(llvm::StringRef bytes)> done);
  void write(std::vector<SharedText> pieces,
             std::function<void(bool succeeded)> done);

private:
  std::shared_ptr<State> state;
};

class Listener {
public:
  struct State;
  Listener(std::shared_ptr<State> state, std::string address)
      : state(std::move(state)), address(std::move(address)) {}
  Listener(const Listener &) = delete;
  ~Listener();

  /// Only this user can connect.
  static Result<std::unique_ptr<Listener>> onUnix(EventLoop &loop,
                                                  const std::string &path);
  /// `address` is "HOST:PORT". Without a host, it listens on loopback.
  static Result<std::unique_ptr<Listener>> onTCP(EventLoop &loop,
                                                 llvm::StringRef address);

  /// With the port that the system chose.
  const std::string &getAddress() const { return address; }
  bool isReachableFromOutside() const;

  /// Calls `accepted` for every client.
  void accept(std::function<void(std::unique_ptr<Stream>)> accepted);

private:
  std::shared_ptr<State> state;
  std::string address;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_EVENTLOOP_H
