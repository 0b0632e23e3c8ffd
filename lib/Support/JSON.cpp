//===- JSON.cpp - Writing JSON, without LLVM ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Support/JSON.h"
#include "coral/Support/Text.h"

#include <charconv>
#include <cmath>
#include <cstdio>

namespace coral {

template <typename Float>
static std::string shortest(Float value) {
  if (std::isnan(value))
    return "nan";
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

std::string shortestDecimal(double value) { return shortest(value); }
std::string shortestDecimal(float value) { return shortest(value); }

JSON::JSON(std::string_view string) : encoded("\"") {
  for (char c : string) {
    if (static_cast<unsigned char>(c) < ' ') {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\u%04x", c);
      encoded += escape;
      continue;
    }
    if (c == '"' || c == '\\')
      encoded += '\\';
    encoded += c;
  }
  encoded += '"';
}

JSON::JSON(double number) : JSON(JSON::number(shortestDecimal(number))) {}

JSON JSON::number(std::string decimal) {
  if (decimal == "nan" || decimal.ends_with("inf"))
    return decimal;
  JSON value;
  value.encoded = std::move(decimal);
  return value;
}

JSON JSON::enclose(char open, const std::vector<std::string> &parts,
                   char close) {
  constexpr size_t lineWidth = 88;
  JSON value;
  std::string line = joinWith(parts, ", ", [](auto &part) { return part; });
  if (line.size() <= lineWidth) {
    value.encoded = concat(open, line, close);
    return value;
  }
  auto indent = [](std::string_view part) {
    return joinWith(splitAt(part, '\n'), "\n",
                    [](std::string_view row) { return concat("  ", row); });
  };
  value.encoded =
      concat(open, '\n', joinWith(parts, ",\n", indent), '\n', close);
  return value;
}

JSON JSON::object(const Members &members) {
  std::vector<std::string> parts;
  for (const auto &[key, value] : members)
    parts.push_back(concat(JSON(key).text(), ": ", value.text()));
  return enclose('{', parts, '}');
}

JSON JSON::array(const std::vector<JSON> &items) {
  std::vector<std::string> parts;
  for (const JSON &item : items)
    parts.push_back(item.text());
  return enclose('[', parts, ']');
}

} // namespace coral
