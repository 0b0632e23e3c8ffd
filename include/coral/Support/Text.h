//===- Text.h - Building and parsing short strings ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_SUPPORT_TEXT_H
#define CORAL_SUPPORT_TEXT_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coral {

/// Concatenates strings and, in decimal, integers.
template <typename... Pieces>
std::string concat(const Pieces &...pieces) {
  std::string text;
  auto append = [&]<typename T>(const T &piece) {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, char>)
      text += std::to_string(piece);
    else
      text += piece;
  };
  (append(pieces), ...);
  return text;
}

/// Concatenates `show` of each item, with `separator` between them.
template <typename Range, typename Show>
std::string joinWith(const Range &items, std::string_view separator,
                     Show show) {
  std::string text;
  std::string_view between;
  for (const auto &item : items) {
    text += concat(between, show(item));
    between = separator;
  }
  return text;
}

/// "0x1f".
std::string toHex(uint64_t value);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> splitAt(std::string_view text, char separator);

/// All of `text` as a decimal number, or a hexadecimal one after "0x".
std::optional<uint64_t> parseUnsigned(std::string_view text);

/// All of `text` as a decimal floating-point number.
std::optional<double> parseDouble(std::string_view text);

} // namespace coral

#endif // CORAL_SUPPORT_TEXT_H
