//===- Connection.cpp - One client ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Connection.h"

#include "Log.h"

using namespace llvm;

namespace coral::service {

/// Once all connections together hold this much, only small requests are taken.
static constexpr uint64_t mostHeldBytes = 256 << 20;
static constexpr uint64_t smallRequestBytes = 64 << 10;

/// A request that was sent just before the server began to stop may still be on
/// its way.
static constexpr Duration drainGrace{0.1};

void Connection::hold(uint64_t bytes) {
  owner.heldBytes += bytes - std::exchange(heldBytes, bytes);
}

void Connection::resetReader() {
  // Assigning an empty string would keep the old one's memory.
  std::exchange(reader, RequestReader(limits.requestBytes));
}

void Connection::awaitRequest() {
  state = State::Idle;
  hold(0);
  timer.start(isDraining ? drainGrace : limits.idleTime, [this] { close(); });
  consume();
}

void Connection::drain() {
  isDraining = true;
  if (state == State::Idle)
    timer.start(drainGrace, [this] { close(); });
}

void Connection::read() {
  stream->read([this](StringRef bytes) {
    if (state == State::Answering)
      return; // It has timed out.
    pending = bytes;
    if (!bytes.empty())
      return consume();
    if (state == State::Idle)
      return close();
    // The last line needs no newline.
    isLastRequest = true;
    answer();
  });
}

void Connection::feed(StringRef bytes) {
  reader.feed(bytes);
  hold(reader.getText().size());
  if (heldBytes > smallRequestBytes &&
      owner.heldBytes > mostHeldBytes + heldBytes) {
    reader.refuse(Reply::error(
        ErrorKind::Internal,
        "busy: other clients' requests and answers fill the server's memory; "
        "try again later"));
    hold(0);
  }
}

/// Whether a line has ended.
bool Connection::takeLine() {
  size_t end = pending.find('\n');
  feed(pending.substr(0, end));
  pending = end == StringRef::npos ? "" : pending.substr(end + 1);
  return end != StringRef::npos;
}

void Connection::consume() {
  if (state == State::Idle) {
    pending = pending.ltrim();
    if (pending.empty())
      return read();
    state = State::Reading;
    timer.start(limits.clientTime, [this] {
      refuse(Reply::error(ErrorKind::Transport,
                          "the request did not end within " +
                              toText(limits.clientTime) +
                              "; a request ends with a newline"));
    });
  }

  while (!http || !http->isComplete()) {
    if (!takeLine())
      return read();
    if (http)
      http->add(reader.getText());
    else if (!(http = HTTPHead::start(reader.getText())))
      return answer();
    resetReader();
    isLastRequest = true;
  }

  StringRef body = pending.take_front(http->bodyBytes);
  pending = "";
  feed(body);
  http->bodyBytes -= body.size();
  if (http->bodyBytes)
    return read();
  answer();
}

void Connection::answer() {
  state = State::Answering;
  timer.cancel();
  Request request = reader.finish();
  if (http && http->refusal)
    request.refusal = http->refusal;
  owner.answer(request, [this, id = request.id](const Reply &reply) {
    send(id, reply);
  });
  resetReader();
}

void Connection::refuse(const Reply &reply) {
  state = State::Answering;
  isLastRequest = true;
  send("null", reply);
}

void Connection::send(StringRef id, const Reply &reply) {
  std::vector<SharedText> response = reply.respondTo(id);
  if (http)
    http->wrap(response);
  hold(reply.text->size());
  timer.start(limits.clientTime, [this] { close(); });
  stream->write(std::move(response), [this](bool succeeded) {
    if (!succeeded || isLastRequest || (isDraining && pending.trim().empty()))
      return close();
    awaitRequest();
  });
}

} // namespace coral::service
