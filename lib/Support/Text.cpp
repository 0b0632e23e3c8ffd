//===- Text.cpp - Building and parsing short strings ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Support/Text.h"

#include <charconv>

namespace coral {

std::string toHex(uint64_t value) {
  char digits[16];
  char *end = std::to_chars(digits, std::end(digits), value, 16).ptr;
  return "0x" + std::string(digits, end);
}

std::vector<std::string_view> splitAt(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t at; (at = text.find(separator)) != text.npos;) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.push_back(text);
  return pieces;
}

template <typename T, typename... Base>
static std::optional<T> parseWhole(std::string_view text, Base... base) {
  T value{};
  const char *end = text.data() + text.size();
  auto [stop, error] = std::from_chars(text.data(), end, value, base...);
  if (error != std::errc() || stop != end)
    return std::nullopt;
  return value;
}

std::optional<uint64_t> parseUnsigned(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X"))
    return parseWhole<uint64_t>(text.substr(2), 16);
  return parseWhole<uint64_t>(text, 10);
}

std::optional<double> parseDouble(std::string_view text) {
  return parseWhole<double>(text);
}

} // namespace coral
