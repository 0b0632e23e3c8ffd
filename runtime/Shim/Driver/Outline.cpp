//===- Outline.cpp - Where the kernels of a PTX text are ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Outline.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace coral::shim {
namespace {

class Tokens {
public:
  explicit Tokens(std::string_view text) : rest(text) {}

  /// A word, a directive, a string or one other character. Empty at the end.
  std::string_view next() {
    for (;;) {
      take(rest.find_first_not_of(" \t\r\n\f\v"));
      if (rest.starts_with("//"))
        takeThrough("\n", 2);
      else if (rest.starts_with("/*"))
        takeThrough("*/", 2);
      else
        break;
    }
    if (rest.starts_with('"'))
      return takeThrough("\"", 1);
    size_t size = 1;
    if (!rest.empty() && (isInWord(rest[0]) || rest[0] == '.'))
      while (size < rest.size() && isInWord(rest[size]))
        ++size;
    return take(size);
  }

  static bool isName(std::string_view token) {
    return isInWord(token[0]) && (token[0] < '0' || token[0] > '9');
  }

private:
  static bool isInWord(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
           (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
  }

  std::string_view take(size_t size) {
    std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }

  std::string_view takeThrough(std::string_view end, size_t from) {
    return take(std::min(rest.find(end, from), rest.size()) + end.size());
  }

  std::string_view rest;
};

/// Reads up to the body's brace, and gives false for a mere declaration.
bool readHeading(Tokens &tokens, KernelText &kernel) {
  kernel.name = tokens.next();
  std::string_view directive;
  for (std::string_view token; !(token = tokens.next()).empty();) {
    if (token == "{" || (token == ";" && directive != ".pragma"))
      return token == "{";
    if (token[0] == '.') {
      directive = token;
    } else if (directive == ".maxntid" && token != ",") {
      constexpr uint64_t plenty = 1 << 16;
      uint64_t extent = std::strtoull(std::string(token).c_str(), nullptr, 0);
      kernel.maxThreads = std::clamp<uint64_t>(kernel.maxThreads, 1, plenty) *
                          std::min(extent, plenty);
    }
  }
  return false;
}

/// Gives the brace that closes the body, or nothing.
std::string_view skipBody(Tokens &tokens) {
  std::string_view token;
  for (size_t depth = 1; depth > 0 && !(token = tokens.next()).empty();)
    depth = depth + (token == "{") - (token == "}");
  return token;
}

/// Reads to the end of an initialiser, and gives whether it has a name in it.
bool readInitializer(Tokens &tokens) {
  bool hasName = false;
  for (std::string_view token; !(token = tokens.next()).empty();) {
    if (token == ";")
      return hasName;
    hasName |= Tokens::isName(token);
  }
  return false;
}

/// Reads on from `attribute` to the variable's name, in a copy of the tokens.
std::optional<ManagedVariable> readManaged(Tokens tokens, std::string_view text,
                                           std::string_view attribute) {
  if (tokens.next() != "(" || tokens.next() != ".managed")
    return std::nullopt;
  std::string_view last = tokens.next(), token;
  if (last != ")")
    return std::nullopt;
  do
    token = tokens.next();
  while (!token.empty() && !Tokens::isName(token));
  return ManagedVariable{std::string(token),
                         size_t(attribute.data() - text.data()),
                         size_t(last.data() + 1 - text.data())};
}

} // namespace

Outline outlinePTX(std::string_view text) {
  Outline outline;
  Tokens tokens(text);
  for (std::string_view before, token; !(token = tokens.next()).empty();
       before = token) {
    if (before == ".target" && token.starts_with("sm_"))
      outline.sm = std::atoi(std::string(token.substr(3)).c_str());
    if (token == "=")
      outline.holdsAddresses |= readInitializer(tokens);
    if (token == ".attribute")
      if (auto variable = readManaged(tokens, text, token))
        outline.managed.push_back(std::move(*variable));
    KernelText kernel;
    if (token != ".entry" || !readHeading(tokens, kernel))
      continue;
    std::string_view last = skipBody(tokens);
    if (last.empty())
      break;
    bool hasLinkage = before == ".visible" || before == ".weak";
    kernel.begin = (hasLinkage ? before : token).data() - text.data();
    kernel.end = last.data() + 1 - text.data();
    outline.kernels.push_back(std::move(kernel));
  }
  return outline;
}

} // namespace coral::shim
