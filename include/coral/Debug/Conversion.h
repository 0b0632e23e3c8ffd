//===- Conversion.h - One conversion of a printf format -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The compiler, the device and the host all read formats with this, so it
// includes nothing.

#ifndef CORAL_DEBUG_CONVERSION_H
#define CORAL_DEBUG_CONVERSION_H

namespace coral::debug {

/// What stands between a `%` and its letter.
struct Conversion {
  /// For a width or a precision.
  static constexpr int absent = -1, fromArgument = -2;
  /// Larger numbers in a format, and longer strings, are cut to this.
  static constexpr int largest = 1 << 16;

  enum Kind { Text, Signed, Unsigned, Character, Float, String, Pointer };

  /// `start` follows the `%`, in a text that ends in a zero.
  constexpr explicit Conversion(const char *start) : end(start) {
    while (*end == '-' || *end == '+' || *end == ' ' || *end == '#' ||
           *end == '0')
      ++end;
    flagsEnd = end;
    width = takeNumber();
    if (take('.')) {
      precision = takeNumber();
      precision = precision == absent ? 0 : precision;
    }
    numbersEnd = end;
    if (take('v'))
      lanes = takeNumber();
    for (; *end == 'h' || *end == 'l' || *end == 'z' || *end == 't' ||
           *end == 'j';
         ++end)
      integerBytes = *end != 'h' ? 8 : integerBytes == 4 ? 2 : 1;
    letter = *end;
    end += letter != 0;
  }

  /// Text, for `%%` and for an unknown letter, takes no argument.
  constexpr Kind kind() const {
    char lower = char(letter | 0x20);
    if (lower == 'a' || (lower >= 'e' && lower <= 'g'))
      return Float;
    if (lower == 'x' || letter == 'u' || letter == 'o')
      return Unsigned;
    if (letter == 'd' || letter == 'i')
      return Signed;
    if (letter == 'c')
      return Character;
    return letter == 's' ? String : letter == 'p' ? Pointer : Text;
  }

  /// The size and alignment of its argument, after C's promotions.
  constexpr unsigned argumentBytes() const {
    return kind() >= Float || integerBytes == 8 ? 8 : 4;
  }

  const char *flagsEnd = nullptr, *numbersEnd = nullptr, *end;
  int width = absent, precision = absent;
  /// The 3 of `%v3f`.
  int lanes = absent;
  unsigned integerBytes = 4;
  char letter = 0;

private:
  constexpr bool take(char wanted) {
    bool isThere = *end == wanted;
    end += isThere;
    return isThere;
  }

  constexpr int takeNumber() {
    if (take('*'))
      return fromArgument;
    int number = absent;
    for (; *end >= '0' && *end <= '9'; ++end) {
      number = (number == absent ? 0 : 10 * number) + (*end - '0');
      number = number < largest ? number : largest;
    }
    return number;
  }
};

} // namespace coral::debug

#endif // CORAL_DEBUG_CONVERSION_H
