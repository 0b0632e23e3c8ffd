//===- CommandLine.h - Commands, their options and their help -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_COMMANDLINE_H
#define CORAL_TOOLS_COMMON_COMMANDLINE_H

#include "coral/Support/Result.h"
#include "coral/Support/Text.h"

#include <functional>
#include <span>

namespace coral::tools {

using Words = std::span<const std::string_view>;

/// The options of one command. One table parses them and prints the help.
class CommandLine {
public:
  using Handler = std::function<Status(std::string_view)>;

  /// `name` is "coral run"; `operands` is "FILE", or empty if it takes none.
  CommandLine(std::string name, std::string operands, std::string summary)
      : name(std::move(name)), operands(std::move(operands)),
        summary(std::move(summary)) {}

  /// An option with a value: "--name V", "--name=V", "-o V" or "-oV". The
  /// handler's failure need not name the option.
  void add(std::string option, std::string value, std::string help,
           Handler handler);
  void addString(std::string option, std::string value, std::string help,
                 std::string &result);
  void addFlag(std::string option, std::string help, bool &result);

  template <typename T>
  using Choices = std::vector<std::pair<std::string_view, T>>;

  template <typename T>
  void addChoice(std::string option, std::string help, T &result,
                 Choices<T> choices) {
    std::string names =
        joinWith(choices, "|", [](auto &choice) { return choice.first; });
    add(std::move(option), names, std::move(help),
        [&result, choices, names](std::string_view word) -> Status {
          for (const auto &[spelling, meaning] : choices)
            if (word == spelling) {
              result = meaning;
              return {};
            }
          return usageFailure("expected " + names);
        });
  }

  /// Starts a new part of the help.
  void addHeading(std::string heading);
  /// Text for the end of the help.
  void addEpilogue(std::string_view text) { epilogue += text; }

  /// Parses the words after the command's name and calls `action` with the
  /// operand, or prints the help if they ask for it.
  Status run(Words words,
             const std::function<Status(const std::string &)> &action) const;

  /// The same for a command with `least` to `most` operands.
  using Operands = std::span<const std::string>;
  Status run(Words words, size_t least, size_t most,
             const std::function<Status(Operands)> &action) const;

  /// Takes one option off the front of `words`.
  Status parseOption(Words &words) const;

private:
  struct Option {
    /// Empty for a heading.
    std::string name;
    /// Empty for a flag.
    std::string value;
    std::string help;
    Handler handler;
  };

  std::string help() const;
  Failure wrongUsage(const std::string &problem) const;

  std::string name, operands, summary, epilogue;
  std::vector<Option> options;
};

Status printOut(std::string_view text);
void printError(std::string_view text);

/// Reports a failure, and ends the process with its exit status. No destructor
/// runs: that is a good part of a small compilation's time.
[[noreturn]] void exitWith(std::string_view program, const Status &status);

/// "0.1.0".
std::string_view version();

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_COMMANDLINE_H
