//===- Terminal.h - Tables and colours in plain text ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_EXPLAIN_RENDER_TERMINAL_H
#define CORAL_LIB_EXPLAIN_RENDER_TERMINAL_H

#include "coral/Explain/Report.h"

namespace coral::explain {

/// The parameters of ANSI's "select graphic rendition".
enum class Style : uint8_t {
  Bold = 1,
  Faint,
  Red = 31,
  Green,
  Yellow,
  Cyan = 36
};

class Terminal {
public:
  explicit Terminal(bool colour) : colour(colour) {}

  std::string paint(Style style, std::string_view words) const;
  std::string paint(Severity severity) const;

  using Row = std::vector<std::string>;
  /// `alignment` has 'l' or 'r' for each column. Only a row's last cell may be
  /// painted, and the first row is the heading.
  void addTable(std::string_view alignment, const std::vector<Row> &rows);

  std::string text;

private:
  bool colour;
};

} // namespace coral::explain

#endif // CORAL_LIB_EXPLAIN_RENDER_TERMINAL_H
