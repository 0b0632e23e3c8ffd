//===- Format.cpp - Formats that take vectors -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Debug/Format.h"

#include "coral/Debug/Conversion.h"
#include "coral/Support/Text.h"

namespace coral::debug {

/// Why the conversion cannot print the argument, or nothing.
static std::string findMismatch(const Conversion &conversion,
                                const PrintArgument &argument) {
  bool isFloat = argument.kind == PrintArgument::Float;
  if (conversion.kind() == Conversion::String &&
      argument.kind != PrintArgument::Pointer)
    return "is no string";
  if ((conversion.kind() == Conversion::Float) != isFloat)
    return isFloat ? "is a float; use '%f', '%e' or '%g'"
                   : "is no float; use '%d', '%u' or '%x'";
  if (conversion.lanes != Conversion::absent &&
      conversion.lanes != int(argument.components))
    return concat("has ", argument.components,
                  argument.components == 1 ? " component" : " components");
  return "";
}

/// The argument's type gives the length, whatever the format says.
static std::string spellEnd(const Conversion &conversion,
                            const PrintArgument &argument) {
  if (argument.kind != PrintArgument::Integer)
    return {argument.kind == PrintArgument::Pointer && conversion.letter != 's'
                ? 'p'
                : conversion.letter};
  if (conversion.kind() == Conversion::Pointer && argument.bits == 64)
    return "p";
  return concat(argument.bits == 64   ? "ll"
                : argument.bits == 16 ? "h"
                : argument.bits == 8  ? "hh"
                                      : "",
                conversion.letter == 'p' ? 'x' : conversion.letter);
}

Result<std::string> expandFormat(const std::string &format,
                                 std::span<const PrintArgument> arguments,
                                 std::string_view separator) {
  std::string expanded;
  size_t used = 0;
  for (const char *next = format.c_str(); *next;) {
    const char *start = next++;
    if (*start != '%' || *next == '%') {
      next += *start == '%';
      expanded.append(start, next);
      continue;
    }
    Conversion conversion(next);
    next = conversion.end;
    std::string quoted = concat("'", std::string_view(start, next), "'");
    if (conversion.kind() == Conversion::Text ||
        conversion.width == Conversion::fromArgument ||
        conversion.precision == Conversion::fromArgument)
      return inputFailure(concat("the conversion ", quoted,
                                 " is not supported; '%%' prints a '%'"));
    if (used == arguments.size())
      return inputFailure(concat("there is no value for ", quoted));
    const PrintArgument &argument = arguments[used++];
    if (std::string why = findMismatch(conversion, argument); !why.empty())
      return inputFailure(
          concat("value ", used, " does not suit ", quoted, ": it ", why));
    // Vulkan also spells a 64-bit integer "%ul".
    next += conversion.letter == 'u' && *next == 'l' && argument.bits == 64;
    for (unsigned i = 0; i < argument.components; ++i)
      expanded += concat(i ? separator : "",
                         std::string_view(start, conversion.numbersEnd),
                         spellEnd(conversion, argument));
  }
  if (used < arguments.size())
    return inputFailure(
        concat("the format has no conversion for value ", used + 1));
  if (expanded.size() >= Conversion::largest)
    return inputFailure(
        concat("the format must be under ", Conversion::largest, " bytes"));
  return expanded;
}

Result<std::string>
expandShaderFormat(const std::string &format,
                   std::span<const PrintArgument> arguments) {
  Result<std::string> expanded = expandFormat(format, arguments, ", ");
  if (expanded && !expanded->ends_with('\n'))
    *expanded += '\n';
  return expanded;
}

} // namespace coral::debug
