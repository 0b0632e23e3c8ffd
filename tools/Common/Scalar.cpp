//===- Scalar.cpp - The element types of data on the command line ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Scalar.h"

#include "coral/Support/JSON.h"
#include "coral/Support/Text.h"

#include <bit>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstring>

namespace coral::tools {

std::optional<ScalarType> ScalarType::of(char letter, uint64_t bytes) {
  bool isInteger = letter == Signed || letter == Unsigned;
  if (!std::has_single_bit(bytes) || bytes > 8 ||
      !(isInteger || (letter == Float && bytes > 1)))
    return std::nullopt;
  return ScalarType{Kind(letter), unsigned(bytes)};
}

std::optional<ScalarType> ScalarType::named(std::string_view name) {
  if (name.empty())
    return std::nullopt;
  uint64_t bits = parseUnsigned(name.substr(1)).value_or(0);
  std::optional<ScalarType> type = of(name.front(), bits / 8);
  return type && type->name() == name ? type : std::nullopt;
}

std::string ScalarType::name() const { return concat(char(kind), 8 * bytes); }

static std::optional<uint64_t> parseFloat(const std::string &text,
                                          ScalarType type) {
  if (text.empty() || std::isspace(static_cast<unsigned char>(text.front())))
    return std::nullopt;
  char *end = nullptr;
  errno = 0;
  // strtof, because rounding through a double could round twice.
  double value = type.bytes == 4 ? std::strtof(text.c_str(), &end)
                                 : std::strtod(text.c_str(), &end);
  uint64_t bits = type.bytes == 8   ? std::bit_cast<uint64_t>(value)
                  : type.bytes == 4 ? std::bit_cast<uint32_t>(float(value))
                                    : std::bit_cast<uint16_t>(_Float16(value));
  bool overflows = std::isinf(type.toDouble(bits)) &&
                   (errno == ERANGE || !std::isinf(value));
  if (*end || overflows)
    return std::nullopt;
  return bits;
}

std::optional<uint64_t> ScalarType::parse(std::string_view text) const {
  if (kind == Float)
    return parseFloat(std::string(text), *this);
  bool negative = kind == Signed && text.starts_with('-');
  std::optional<uint64_t> magnitude = parseUnsigned(text.substr(negative));
  uint64_t allBits = 2 * signBit() - 1;
  uint64_t most = kind == Signed ? signBit() - !negative : allBits;
  if (!magnitude || *magnitude > most)
    return std::nullopt;
  return (negative ? -*magnitude : *magnitude) & allBits;
}

std::string ScalarType::print(uint64_t bits) const {
  if (kind == Unsigned)
    return concat(bits);
  if (kind == Signed)
    return concat(int64_t((bits ^ signBit()) - signBit()));
  double value = toDouble(bits);
  return bytes == 8 ? shortestDecimal(value) : shortestDecimal(float(value));
}

uint64_t ScalarType::load(std::span<const uint8_t> array, size_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, array.data() + index * bytes, bytes);
  return bits;
}

double ScalarType::toDouble(uint64_t bits) const {
  if (bytes == 8)
    return std::bit_cast<double>(bits);
  if (bytes == 4)
    return std::bit_cast<float>(uint32_t(bits));
  return std::bit_cast<_Float16>(uint16_t(bits));
}

} // namespace coral::tools
