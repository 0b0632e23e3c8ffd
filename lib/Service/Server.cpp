//===- Server.cpp - The process that clients talk to ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It never sees a shader as more than bytes, and never waits: it reads
// envelopes, answers what it knows, and hands the rest to the workers.

#include "CompileMethods.h"
#include "Registry.h"
#include "ResultCache.h"
#include "RuntimeFolder.h"
#include "WorkerPool.h"

#include <csignal>
#include <malloc.h>

using namespace llvm;

namespace coral::service {
namespace {

class Server : Connection::Owner {
public:
  explicit Server(const Settings &settings)
      : settings(settings), log(settings.logLevel), folder(settings),
        identity{settings.version, settings.family, folder.getSocket()},
        cache(settings.limits.cacheBytes),
        pool(loop, settings, folder.getScratch()), drainTimer(loop) {}

  Status run();

private:
  Status listen();
  void admit(std::unique_ptr<Stream> stream);
  void answer(const Request &request, ReplyHandler done) override;
  void compile(const Request &request, ReplyHandler done);
  json::Object describeLoad() const;
  void close(Connection &connection) override;
  void drain();
  void abandon();

  const Settings &settings;
  Log log;
  EventLoop loop;
  RuntimeFolder folder;
  Identity identity;
  ResultCache cache;
  WorkerPool pool;
  std::vector<std::unique_ptr<Listener>> listeners;
  std::optional<Registration> registration;
  std::unordered_map<Connection *, std::unique_ptr<Connection>> connections;
  Timer drainTimer;
  bool isDraining = false;
};

Status Server::listen() {
  CORAL_TRY(folder.claim(loop));
  if (settings.tcp != "none") {
    auto tcp = Listener::onTCP(loop, settings.tcp);
    CORAL_TRY(tcp);
    identity.tcp = (*tcp)->getAddress();
    if ((*tcp)->isReachableFromOutside())
      log(LogLevel::Warn, "whoever reaches ", identity.tcp,
          " can compile here; there is no authentication");
    listeners.push_back(std::move(*tcp));
  }
  auto local = Listener::onUnix(loop, identity.socket);
  CORAL_TRY(local);
  listeners.push_back(std::move(*local));
  for (const auto &listener : listeners)
    listener->accept([this](auto stream) { admit(std::move(stream)); });
  return folder.publish(toText(identity.getDiscoveryFile()) + "\n");
}

Status Server::run() {
  auto stop = [this] { isDraining ? abandon() : drain(); };
  loop.onSignal(SIGINT, stop);
  loop.onSignal(SIGTERM, stop);
  bool isUnderNohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!isUnderNohup)
    loop.onSignal(SIGHUP, stop);
  CORAL_TRY(listen());
  log(LogLevel::Info, "serving on ", identity.socket,
      identity.tcp.empty() ? "" : " and ", identity.tcp);
  registration.emplace(loop, settings, folder.getPath(), identity);
  loop.run();
  return {};
}

void Server::admit(std::unique_ptr<Stream> stream) {
  bool isFull = connections.size() >= settings.limits.connections;
  auto owned = std::make_unique<Connection>(static_cast<Owner &>(*this), loop,
                                            settings.limits, std::move(stream));
  Connection &connection = *owned;
  connections.emplace(&connection, std::move(owned));
  if (!isFull)
    return connection.serve();
  connection.refuse(
      Reply::error(ErrorKind::Internal,
                   concat("busy: the limit on connections is ",
                          settings.limits.connections, "; try again later")));
}

void Server::close(Connection &connection) {
  connections.erase(&connection);
  if (isDraining && connections.empty())
    loop.stop();
}

json::Object Server::describeLoad() const {
  return json::Object{{"connections", connections.size()},
                      {"workers", pool.countWorkers()},
                      {"queued", pool.countQueued()},
                      {"cache_entries", cache.size()},
                      {"cache_bytes", cache.getBytes()}};
}

void Server::answer(const Request &request, ReplyHandler done) {
  if (request.refusal) {
    log(LogLevel::Debug, "refused a request: ", *request.refusal->text);
    return done(*request.refusal);
  }
  log(LogLevel::Debug, "request ", quote(request.method));
  if (is_contained(getCompileMethods(), request.method))
    return compile(request, std::move(done));
  std::optional<json::Object> result = identity.answer(request.method);
  if (!result)
    return done(Reply::error(ErrorKind::Dispatch,
                             "method not found: " + quote(request.method) +
                                 "; 'capability.list' lists the methods"));
  if (request.method == "health.check")
    (*result)["load"] = describeLoad();
  done(Reply::result(std::move(*result)));
}

void Server::compile(const Request &request, ReplyHandler done) {
  SharedText job = WorkerPool::makeJob(request);
  if (SharedText result = cache.find(*job))
    return done({/*isError=*/false, result});
  pool.submit(job, [this, job, done = std::move(done)](Reply reply) {
    if (!reply.isError) {
      auto mark = [members = StringRef(*reply.text).drop_front()](
                      const char *cached) {
        return share((Twine("{\"cached\":") + cached + "," + members).str());
      };
      cache.insert(job, mark("true"));
      reply.text = mark("false");
    }
    done(std::move(reply));
  });
}

void Server::drain() {
  isDraining = true;
  log(LogLevel::Info, "stopping");
  folder.withdraw();
  registration.reset();
  listeners.clear();
  for (const auto &[connection, owned] : connections)
    connection->drain();
  drainTimer.start(settings.limits.drainTime, [this] { abandon(); });
  if (connections.empty())
    loop.stop();
}

void Server::abandon() {
  pool.abandon(Reply::error(ErrorKind::Internal, "the server is stopping"));
  // That leaves time for these errors to be written.
  drainTimer.start(Duration(0.2), [this] { loop.stop(); });
}

} // namespace

Status serve(const Settings &settings) {
  // Standard error may be a pipe whose reader has gone.
  std::signal(SIGPIPE, SIG_IGN);
  // By default this threshold rises, and large requests then stay in the heap.
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  return Server(settings).run();
}

} // namespace coral::service
