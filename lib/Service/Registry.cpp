//===- Registry.cpp - Registration and heartbeats -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Registry.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace coral::service {

static constexpr Duration callTime{5};
static constexpr size_t mostJSONBytes = 64 << 10;

/// Empty unless the address is that of a Unix socket.
static std::string getSocketPath(StringRef address) {
  if (!address.consume_front("unix://"))
    address.consume_front("unix:");
  return address.starts_with("/") ? address.str() : "";
}

/// The socket of the registry that a discovery file announces, or nothing.
static std::string readAnnouncement(const json::Object &file) {
  auto isRegistry = [](const json::Value &item) {
    const json::Object *object = item.getAsObject();
    return (object ? object->getString("id") : item.getAsString()) ==
           "capability.register";
  };
  const json::Array *provides = file.getArray("provides");
  const json::Object *transports = file.getObject("transports");
  if (!provides || !transports || none_of(*provides, isRegistry))
    return "";
  if (const json::Object *addresses = transports->getObject("jsonrpc"))
    for (StringRef key : {"unix", "bind", "path"})
      if (std::string path =
              getSocketPath(addresses->getString(key).value_or(""));
          !path.empty())
        return path;
  return getSocketPath(transports->getString("jsonrpc").value_or(""));
}

static std::string findRegistry(const std::string &folder) {
  std::set<std::string> sockets;
  std::error_code error;
  for (sys::fs::directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    auto status = at->status();
    if (!at->path().ends_with(".json") || !status ||
        !is_regular_file(*status) || status->getSize() > mostJSONBytes)
      continue;
    auto bytes = MemoryBuffer::getFileAsStream(at->path());
    auto file = parseShallow(bytes ? (*bytes)->getBuffer() : "");
    if (file && file->getAsObject())
      if (std::string path = readAnnouncement(*file->getAsObject());
          sys::fs::exists(path))
        sockets.insert(path);
  }
  return sockets.empty() ? "" : *sockets.begin();
}

Registration::Registration(EventLoop &loop, const Settings &settings,
                           std::string folder, const Identity &identity)
    : loop(loop), settings(settings), log(settings.logLevel),
      folder(std::move(folder)), identity(identity), timer(loop) {
  if (!settings.registry.empty() && getSocketPath(settings.registry).empty())
    log(LogLevel::Warn, "not registering: BIOMEOS_ECOSYSTEM_REGISTRY is not "
                        "the absolute path of a Unix socket");
  else
    beat();
}

void Registration::beat() {
  std::string found = settings.registry.empty()
                          ? findRegistry(folder)
                          : getSocketPath(settings.registry);
  isRegistered &= found == path;
  path = found;
  if (path.empty())
    timer.start(settings.heartbeat, [this] { beat(); });
  else if (isRegistered)
    call("ipc.heartbeat", identity.getHeartbeat());
  else
    call("capability.register", identity.describe());
}

void Registration::call(StringRef method, json::Object params) {
  Result<std::unique_ptr<Stream>> connected = Stream::connect(loop, path);
  if (!connected)
    return finish(connected.failure().message);
  stream = std::move(*connected);
  timer.start(callTime, [this] { finish("it does not answer"); });
  json::Object request{{"jsonrpc", "2.0"},
                       {"id", ++calls},
                       {"method", method},
                       {"params", std::move(params)}};
  stream->write({share(toText(std::move(request)) + "\n")},
                [this](bool succeeded) {
                  succeeded ? readAnswer() : finish("it hung up");
                });
}

void Registration::readAnswer() {
  stream->read([this](StringRef bytes) {
    answer += bytes;
    if (!bytes.empty() && !bytes.contains('\n') &&
        answer.size() < mostJSONBytes)
      return readAnswer();
    std::optional<json::Value> response = parseShallow(answer);
    const json::Object *object = response ? response->getAsObject() : nullptr;
    finish(object && object->getObject("error") ? "it answered " + quote(answer)
                                                : "");
  });
}

void Registration::finish(StringRef problem) {
  if (!problem.empty())
    log(hasFailed ? LogLevel::Debug : LogLevel::Warn, "the registry at ", path,
        " failed: ", problem);
  else if (!isRegistered)
    log(LogLevel::Info, "registered at ", path);
  isRegistered = problem.empty();
  hasFailed = !isRegistered;
  stream.reset();
  answer.clear();
  timer.start(settings.heartbeat, [this] { beat(); });
}

} // namespace coral::service
