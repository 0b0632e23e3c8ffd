//===- Protocol.cpp - Requests and replies of JSON-RPC --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Protocol.h"

using namespace llvm;

namespace coral::service {

std::string toText(const json::Value &value) {
  std::string text;
  raw_string_ostream os(text);
  os.SetBuffered();
  os << value;
  os.flush();
  return text;
}

json::Value toValue(std::string text) {
  return json::isUTF8(text) ? std::move(text) : json::fixUTF8(text);
}

std::string quote(StringRef text) {
  constexpr size_t mostBytes = 80;
  std::string quoted = "'";
  for (char byte : text.take_front(mostBytes))
    quoted += isPrint(byte) ? byte : '?';
  return quoted + (text.size() > mostBytes ? "...'" : "'");
}

Reply Reply::result(const json::Value &value) {
  return {false, share(toText(value))};
}

Reply Reply::error(ErrorKind kind, const Twine &message) {
  static constexpr std::pair<int, const char *> kinds[] = {
      {-32000, "[Transport] "},
      {-32601, "[Dispatch] "},
      {-32000, "[Handler] "},
      {-32603, "[Internal] "}};
  auto [code, prefix] = kinds[size_t(kind)];
  return {true,
          share(toText(json::Object{
              {"code", code}, {"message", toValue(prefix + message.str())}}))};
}

std::vector<SharedText> Reply::respondTo(StringRef id) const {
  static const SharedText end = share("}\n");
  return {share(R"({"jsonrpc":"2.0","id":)" + id.str() +
                (isError ? R"(,"error":)" : R"(,"result":)")),
          text, end};
}

static Reply notARequest(const Twine &why) {
  return Reply::error(ErrorKind::Transport, why);
}

void RequestReader::refuse(Reply reply) {
  if (!refusal)
    refusal = std::move(reply);
  std::string().swap(text);
}

void RequestReader::skim(char byte) {
  bool isOuter = depth < 2;
  if (isInString) {
    isInString = isEscaped || byte != '"';
    isEscaped = !isEscaped && byte == '\\';
  } else if (byte == '"') {
    isInString = true;
  } else if (byte == '{' || byte == '[') {
    if (++depth == 2) {
      envelope += "[" + std::to_string(nested.size()) + "]";
      nested.emplace_back(position, position);
      isOuter = false;
    } else if (depth > mostDepth && !refusal) {
      refuse(notARequest("the request nests more than " + Twine(mostDepth) +
                         " deep, which is the limit"));
    }
  } else if ((byte == '}' || byte == ']') && depth > 0 && depth-- == 2) {
    nested.back().second = position + 1;
  }
  if (isOuter)
    envelope += byte;
  ++position;
}

void RequestReader::feed(StringRef bytes) {
  if (!refusal && text.size() + bytes.size() > mostBytes)
    refuse(notARequest("the request has more than " + Twine(mostBytes) +
                       " bytes, which is the limit"));
  if (!refusal)
    text += bytes;
  for (char byte : bytes) {
    if (envelope.size() > mostEnvelopeBytes)
      break;
    skim(byte);
  }
  if (envelope.size() > mostEnvelopeBytes && !refusal)
    refuse(notARequest("the request has more than " + Twine(mostEnvelopeBytes) +
                       " bytes outside its 'params', which is the limit"));
}

static bool isId(const json::Value &value) {
  return value.getAsString() || value.getAsNull() ||
         std::isfinite(value.getAsNumber().value_or(NAN));
}

std::optional<Reply> RequestReader::readEnvelope(Request &request) const {
  Expected<json::Value> parsed = json::parse(envelope);
  if (!parsed) {
    // Its place is one in the envelope, which the client has never seen.
    std::string error = toString(parsed.takeError());
    return notARequest("invalid JSON: " + StringRef(error).split("]: ").second);
  }
  const json::Object *object = parsed->getAsObject();
  if (!object)
    return notARequest("a request is one JSON object; there are no batches");
  const json::Value *id = object->get("id");
  if (!id || !isId(*id))
    return notARequest("a request needs an 'id', a number or a string; there "
                       "are no notifications");
  request.id = toText(*id);

  std::optional<StringRef> method = object->getString("method");
  if (!method)
    return notARequest("a request needs a 'method', a string");
  request.method = *method;
  if (object->getString("jsonrpc") != "2.0")
    return Reply::error(ErrorKind::Dispatch, "'jsonrpc' must be \"2.0\"");
  if (const json::Array *index = object->getArray("params")) {
    auto [begin, end] = nested[*index->front().getAsInteger()];
    request.params = getText().slice(begin, end);
  }
  return std::nullopt;
}

Request RequestReader::finish() const {
  Request request;
  request.refusal = readEnvelope(request);
  if (refusal)
    request.refusal = refusal;
  else if (text.size() <= mostEnvelopeBytes)
    if (Error error = json::parse(text).takeError())
      request.refusal =
          notARequest("invalid JSON: " + toString(std::move(error)));
  return request;
}

std::optional<json::Value> parseShallow(StringRef text) {
  RequestReader reader(text.size());
  reader.feed(text);
  return expectedToOptional(json::parse(reader.getText()));
}

} // namespace coral::service
