//===- EventLoop.cpp - Sockets, timers and signals ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "EventLoop.h"

#define ASIO_NO_EXCEPTIONS
#define ASIO_DISABLE_CO_AWAIT
#include <asio/basic_socket_acceptor.hpp>
#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <list>
#include <sys/stat.h>

/// Only the loop's own set-up gets here: all else takes an error code.
template <typename Exception>
// NOLINTNEXTLINE(readability-identifier-naming): Asio's name.
void asio::detail::throw_exception(const Exception &exception) {
  llvm::reportFatalUsageError(exception.what());
}

using llvm::StringRef;

namespace coral::service {

using Executor = asio::io_context::executor_type;
using Protocol = asio::generic::stream_protocol;
using Socket = asio::basic_stream_socket<Protocol, Executor>;
using Clock = std::chrono::steady_clock;

//===----------------------------------------------------------------------===//
// EventLoop
//===----------------------------------------------------------------------===//

struct EventLoop::State {
  struct Watch {
    asio::basic_signal_set<Executor> signal;
    std::function<void()> handler;

    Watch(asio::io_context &context, int number, std::function<void()> handler)
        : signal(context, number), handler(std::move(handler)) {}
    void wait() {
      signal.async_wait([this](std::error_code error, int) {
        if (error)
          return;
        wait();
        handler();
      });
    }
  };

  asio::io_context context{/*concurrency_hint=*/1};
  std::list<Watch> watches;
};

EventLoop::EventLoop() : state(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::onSignal(int number, std::function<void()> handler) {
  state->watches.emplace_back(state->context, number, std::move(handler))
      .wait();
}

void EventLoop::run() { state->context.run(); }
void EventLoop::stop() { state->context.stop(); }

//===----------------------------------------------------------------------===//
// Timer
//===----------------------------------------------------------------------===//

struct Timer::State {
  explicit State(asio::io_context &context) : timer(context) {}

  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer;
  /// Asio cannot cancel a wait that is already due.
  uint64_t cancellations = 0;
};

Timer::Timer(EventLoop &loop)
    : state(std::make_shared<State>(loop.state->context)) {}

void Timer::start(Duration delay, std::function<void()> expired) {
  cancel();
  state->timer.expires_after(duration_cast<Clock::duration>(delay));
  state->timer.async_wait([state = state, seen = state->cancellations,
                           expired = std::move(expired)](std::error_code) {
    if (state->cancellations == seen)
      expired();
  });
}

void Timer::cancel() {
  ++state->cancellations;
  state->timer.cancel();
}

//===----------------------------------------------------------------------===//
// Stream
//===----------------------------------------------------------------------===//

struct Stream::State {
  explicit State(Socket socket) : socket(std::move(socket)) {}

  Socket socket;
  bool isDropped = false;
  char buffer[32 << 10];
};

static std::unique_ptr<Stream> makeStream(Socket socket) {
  return std::make_unique<Stream>(
      std::make_shared<Stream::State>(std::move(socket)));
}

static Result<Protocol::endpoint> getUnixEndpoint(const std::string &path) {
  constexpr size_t mostBytes = sizeof(sockaddr_un::sun_path) - 1;
  if (path.size() > mostBytes)
    return usageFailure("the socket path '" + path + "' has more than " +
                        std::to_string(mostBytes) +
                        " bytes; choose a shorter XDG_RUNTIME_DIR");
  return Protocol::endpoint(asio::local::stream_protocol::endpoint(path));
}

Stream::~Stream() {
  state->isDropped = true;
  std::error_code ignored;
  state->socket.close(ignored);
}

std::unique_ptr<Stream> Stream::adopt(EventLoop &loop, int descriptor) {
  Socket socket(loop.state->context);
  std::error_code error;
  // Without a descriptor, the stream is at its end.
  if (socket.assign(Protocol(AF_UNIX, 0), descriptor, error))
    close(descriptor);
  return makeStream(std::move(socket));
}

Result<std::unique_ptr<Stream>> Stream::connect(EventLoop &loop,
                                                const std::string &path) {
  Result<Protocol::endpoint> endpoint = getUnixEndpoint(path);
  CORAL_TRY(endpoint);
  // A Unix socket connects at once or not at all, which Asio does not expect.
  int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
  if (::connect(descriptor, endpoint->data(), endpoint->size()) == 0)
    return adopt(loop, descriptor);
  Failure failure = inputFailure(std::strerror(errno));
  close(descriptor);
  return failure;
}

void Stream::read(std::function<void(StringRef)> done) {
  state->socket.async_read_some(
      asio::buffer(state->buffer),
      [state = state, done = std::move(done)](std::error_code, size_t size) {
        if (!state->isDropped)
          done({state->buffer, size});
      });
}

void Stream::write(std::vector<SharedText> pieces,
                   std::function<void(bool)> done) {
  std::vector<asio::const_buffer> buffers;
  for (const SharedText &piece : pieces)
    buffers.push_back(asio::buffer(*piece));
  asio::async_write(state->socket, buffers,
                    [state = state, pieces = std::move(pieces),
                     done = std::move(done)](std::error_code error, size_t) {
                      if (!state->isDropped)
                        done(!error);
                    });
}

//===----------------------------------------------------------------------===//
// Listener
//===----------------------------------------------------------------------===//

struct Listener::State : std::enable_shared_from_this<State> {
  explicit State(EventLoop &loop)
      : acceptor(loop.state->context), pause(loop) {}

  Status listen(const Protocol::endpoint &endpoint, StringRef name) {
    std::error_code error;
    if (acceptor.open(endpoint.protocol(), error) ||
        acceptor.set_option(Socket::reuse_address(true), error) ||
        acceptor.bind(endpoint, error) ||
        acceptor.listen(Socket::max_listen_connections, error))
      return inputFailure("cannot listen on " + name.str() + ": " +
                          error.message());
    return {};
  }

  void acceptNext() {
    acceptor.async_accept([this, alive = shared_from_this()](
                              std::error_code error, Socket socket) {
      if (!acceptor.is_open())
        return;
      // While descriptors are short, the next try would fail at once too.
      if (error)
        return pause.start(Duration(0.05), [this] { acceptNext(); });
      socket.set_option(asio::ip::tcp::no_delay(true), error);
      acceptNext();
      accepted(makeStream(std::move(socket)));
    });
  }

  asio::basic_socket_acceptor<Protocol, Executor> acceptor;
  Timer pause;
  std::function<void(std::unique_ptr<Stream>)> accepted;
  bool isLocal = true;
};

Listener::~Listener() {
  std::error_code ignored;
  state->acceptor.close(ignored);
  state->pause.cancel();
}

Result<std::unique_ptr<Listener>> Listener::onUnix(EventLoop &loop,
                                                   const std::string &path) {
  Result<Protocol::endpoint> endpoint = getUnixEndpoint(path);
  CORAL_TRY(endpoint);
  auto state = std::make_shared<State>(loop);
  // A chmod after the bind would leave a moment for others to connect.
  mode_t mask = umask(0177);
  Status listening = state->listen(*endpoint, path);
  umask(mask);
  CORAL_TRY(listening);
  return std::make_unique<Listener>(state, path);
}

static std::optional<asio::ip::tcp::endpoint> parseEndpoint(StringRef address) {
  auto [host, digits] = address.contains(':') ? address.rsplit(':')
                                              : std::pair(StringRef(), address);
  if (host.consume_front("[") && !host.consume_back("]"))
    return std::nullopt;
  std::error_code error;
  asio::ip::address ip = asio::ip::make_address(
      host.empty() || host == "localhost" ? "127.0.0.1" : host.str(), error);
  uint16_t port = 0;
  if (error || digits.getAsInteger(10, port))
    return std::nullopt;
  return asio::ip::tcp::endpoint(ip, port);
}

Result<std::unique_ptr<Listener>> Listener::onTCP(EventLoop &loop,
                                                  StringRef address) {
  std::optional<asio::ip::tcp::endpoint> endpoint = parseEndpoint(address);
  if (!endpoint)
    return usageFailure("cannot listen on '" + address.str() +
                        "'; give a numeric HOST:PORT such as 127.0.0.1:9500 "
                        "or [::1]:9500, or 'none'");
  auto state = std::make_shared<State>(loop);
  CORAL_TRY(state->listen(*endpoint, address));
  std::error_code error;
  std::memcpy(endpoint->data(), state->acceptor.local_endpoint(error).data(),
              endpoint->size());
  asio::ip::address ip = endpoint->address();
  state->isLocal = ip.is_loopback();
  return std::make_unique<Listener>(
      state, (ip.is_v6() ? "[" + ip.to_string() + "]" : ip.to_string()) + ":" +
                 std::to_string(endpoint->port()));
}

bool Listener::isReachableFromOutside() const { return !state->isLocal; }

void Listener::accept(std::function<void(std::unique_ptr<Stream>)> accepted) {
  state->accepted = std::move(accepted);
  state->acceptNext();
}

} // namespace coral::service
