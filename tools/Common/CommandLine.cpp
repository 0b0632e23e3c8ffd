//===- CommandLine.cpp - Commands, their options and their help -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandLine.h"

#include "coral/Support/File.h"

#include <algorithm>
#include <cstdio>

namespace coral::tools {

void CommandLine::add(std::string option, std::string value, std::string help,
                      Handler handler) {
  options.push_back({std::move(option), std::move(value), std::move(help),
                     std::move(handler)});
}

void CommandLine::addString(std::string option, std::string value,
                            std::string help, std::string &result) {
  add(std::move(option), std::move(value), std::move(help),
      [&result](std::string_view word) -> Status {
        if (word.empty())
          return usageFailure("the value is empty");
        result = word;
        return {};
      });
}

void CommandLine::addFlag(std::string option, std::string help, bool &result) {
  add(std::move(option), "", std::move(help), [&result](std::string_view) {
    result = true;
    return Status();
  });
}

void CommandLine::addHeading(std::string heading) {
  add("", "", std::move(heading), nullptr);
}

Failure CommandLine::wrongUsage(const std::string &problem) const {
  return usageFailure(concat(problem, "; see '", name, " --help'"));
}

Status CommandLine::parseOption(Words &words) const {
  std::string_view word = words.front();
  words = words.subspan(1);
  bool isLong = word.starts_with("--");
  std::string_view spelling = word.substr(0, isLong ? word.find('=') : 2);
  auto option = std::ranges::find(options, spelling, &Option::name);
  if (option == options.end())
    return wrongUsage(
        concat("unknown option '", isLong ? spelling : word, "'"));

  std::string_view value;
  if (word != spelling) {
    if (option->value.empty())
      return wrongUsage(concat(spelling, " takes no value"));
    value = word.substr(spelling.size() + isLong);
  } else if (!option->value.empty()) {
    if (words.empty())
      return wrongUsage(concat(spelling, " needs a value: ", option->value));
    value = words.front();
    words = words.subspan(1);
  }
  Status taken = option->handler(value);
  if (taken)
    return {};
  return Failure{taken.failure().kind,
                 concat(spelling, " '", value, "': ", taken.failure().message)};
}

Status CommandLine::run(
    Words words,
    const std::function<Status(const std::string &)> &action) const {
  size_t wanted = !operands.empty();
  return run(words, wanted, wanted, [&](Operands given) {
    return action(wanted ? given.front() : "");
  });
}

Status CommandLine::run(Words words, size_t least, size_t most,
                        const std::function<Status(Operands)> &action) const {
  std::vector<std::string> given;
  while (!words.empty()) {
    std::string_view word = words.front();
    if (word == "--help" || word == "-h")
      return printOut(help());
    if (word == "--") {
      given.insert(given.end(), words.begin() + 1, words.end());
      break;
    }
    if (word.size() > 1 && word.front() == '-') {
      CORAL_TRY(parseOption(words));
      continue;
    }
    given.emplace_back(word);
    words = words.subspan(1);
  }
  if (given.size() < least)
    return wrongUsage("no input file");
  if (given.size() > most)
    return wrongUsage(concat("unexpected argument '", given[most], "'"));
  return action(given);
}

std::string CommandLine::help() const {
  constexpr size_t column = 28;
  bool placesOptions = operands.find("[options]") != operands.npos;
  std::string text =
      concat("usage: ", name, operands.empty() ? "" : " ", operands,
             placesOptions ? "" : " [options]", "\n\n", summary, "\n");
  for (const Option &option : options) {
    if (option.name.empty()) {
      text += concat("\n", option.help, ":\n");
      continue;
    }
    std::string left = concat("  ", option.name,
                              option.value.empty() ? "" : " ", option.value);
    if (option.help.empty()) {
      text += concat(left, "\n");
      continue;
    }
    if (left.size() + 1 < column)
      left.resize(column, ' ');
    else
      left += "\n" + std::string(column, ' ');
    text += concat(left, option.help, "\n");
  }
  return text + epilogue;
}

Status printOut(std::string_view text) {
  return writeWholeFile("-", {bytesOf(text)});
}

void printError(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void exitWith(std::string_view program, const Status &status) {
  if (status)
    std::_Exit(0);
  // The compiler's diagnostics already say where and how bad.
  const std::string &message = status.failure().message;
  bool isDiagnostic = message.find("error: ") != std::string::npos;
  printError(isDiagnostic ? concat(message, "\n")
                          : concat(program, ": error: ", message, "\n"));
  std::_Exit(static_cast<int>(status.failure().kind));
}

std::string_view version() { return CORAL_VERSION; }

} // namespace coral::tools
