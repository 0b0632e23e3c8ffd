//===- HTTP.cpp - One request as an HTTP POST -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HTTP.h"

using namespace llvm;

namespace coral::service {

std::optional<HTTPHead> HTTPHead::start(StringRef line) {
  auto [verb, rest] = line.rtrim().split(' ');
  if (!all_of(verb, isUpper) || !rest.rsplit(' ').second.starts_with("HTTP/1."))
    return std::nullopt;
  HTTPHead head;
  if (verb != "POST")
    head.refuse("405 Method Not Allowed\r\nAllow: POST",
                "over HTTP, a request is a POST");
  return head;
}

void HTTPHead::refuse(StringRef newStatus, StringRef why) {
  if (refusal)
    return;
  status = newStatus;
  refusal = Reply::error(ErrorKind::Transport, why);
}

void HTTPHead::add(StringRef line) {
  auto [name, value] = line.split(':');
  if (name.equals_insensitive("Content-Length"))
    hasLength = to_integer(value.trim(), bodyBytes, 10);
  // Any web page can make a browser post to loopback.
  if (name.equals_insensitive("Origin"))
    refuse("403 Forbidden", "requests from web pages are refused");
  complete = line.trim().empty();
  if (complete && !hasLength)
    refuse("411 Length Required", "a POST needs a Content-Length");
}

void HTTPHead::wrap(std::vector<SharedText> &response) const {
  size_t length = 0;
  for (const SharedText &piece : response)
    length += piece->size();
  response.insert(
      response.begin(),
      share("HTTP/1.1 " + status.str() +
            "\r\nContent-Type: application/json\r\nContent-Length: " +
            std::to_string(length) + "\r\nConnection: close\r\n\r\n"));
}

} // namespace coral::service
