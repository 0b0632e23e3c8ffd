//===- JSON.h - Writing JSON, without LLVM --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_SUPPORT_JSON_H
#define CORAL_SUPPORT_JSON_H

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace coral {

/// A JSON value, held as its text.
class JSON {
public:
  JSON(std::string_view string);
  JSON(const std::string &string) : JSON(std::string_view(string)) {}
  JSON(const char *string) : JSON(std::string_view(string)) {}
  JSON(bool truth) : encoded(truth ? "true" : "false") {}
  JSON(std::integral auto number) : encoded(std::to_string(number)) {}
  /// JSON has no infinity or NaN: they become "inf", "-inf" and "nan".
  JSON(double number);

  using Members = std::vector<std::pair<std::string, JSON>>;
  static JSON object(const Members &members);
  static JSON array(const std::vector<JSON> &items);

  /// The array of `convert` of each item.
  template <typename Range, typename Convert>
  static JSON array(const Range &items, Convert convert) {
    std::vector<JSON> converted;
    for (const auto &item : items)
      converted.push_back(convert(item));
    return array(converted);
  }

  /// A number that is already in decimal, or is "inf", "-inf" or "nan".
  static JSON number(std::string decimal);

  /// What does not fit a line is broken into indented ones.
  const std::string &text() const { return encoded; }

private:
  JSON() = default;
  static JSON enclose(char open, const std::vector<std::string> &parts,
                      char close);

  std::string encoded;
};

/// The shortest decimal that reads back as `value`.
std::string shortestDecimal(double value);
std::string shortestDecimal(float value);

} // namespace coral

#endif // CORAL_SUPPORT_JSON_H
