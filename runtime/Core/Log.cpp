//===- Log.cpp - The host's side of printing and assertions ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Core/Log.h"

#include "coral/Debug/Conversion.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace coral::runtime {

using debug::Conversion;
using debug::LogArea;
using debug::LogHeader;
using debug::LogRecord;

namespace {

struct Message {
  LogRecord header;
  /// The format and its arguments.
  std::string_view body;
};

/// Takes the format and the arguments off a record. One that a fault has cut
/// short gives zeros and empty strings.
class Formatter {
public:
  explicit Formatter(std::string_view body) : rest(body) {}

  std::string run() {
    std::string format = takeString(), text;
    for (const char *next = format.c_str(); *next;) {
      const char *start = next++;
      if (*start != '%') {
        text += *start;
        continue;
      }
      Conversion conversion(next);
      next = conversion.end;
      if (conversion.kind() != Conversion::Text)
        text += convert(start, conversion);
      else if (conversion.letter == '%')
        text += '%';
      else
        text.append(start, next);
    }
    return text;
  }

private:
  std::string takeString() {
    std::string text(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    return text;
  }

  uint64_t takeNumber() {
    uint64_t number = 0;
    rest.remove_prefix(rest.copy(reinterpret_cast<char *>(&number), 8));
    return number;
  }

  int resolve(int number, int ifAbsent) {
    if (number == Conversion::fromArgument)
      return std::clamp(int(takeNumber()), -Conversion::largest,
                        Conversion::largest);
    return number == Conversion::absent ? ifAbsent : number;
  }

  /// The C library sees only a conversion that is rebuilt from its parts.
  std::string convert(const char *start, const Conversion &conversion) {
    int width = resolve(conversion.width, 0);
    int precision = resolve(conversion.precision, -1);
    auto print = [&](std::string_view end, auto value) {
      std::string format =
          concat(std::string_view(start, conversion.flagsEnd), "*.*", end);
      auto write = [&](char *to, size_t room) {
        return std::snprintf(to, room, format.c_str(), width, precision, value);
      };
      std::string text(std::max(write(nullptr, 0), 0), '\0');
      write(text.data(), text.size() + 1);
      return text;
    };
    if (conversion.kind() == Conversion::String)
      return print("s", takeString().c_str());
    uint64_t bits = takeNumber();
    unsigned unused = 64 - 8 * conversion.integerBytes;
    switch (conversion.kind()) {
    case Conversion::Signed:
      return print("lld", static_cast<long long>(bits << unused) >> unused);
    case Conversion::Unsigned:
      return print(concat("ll", conversion.letter),
                   static_cast<unsigned long long>(bits << unused >> unused));
    case Conversion::Character:
      return print("c", int(bits));
    case Conversion::Pointer:
      return print("s", toHex(bits).c_str());
    default:
      // Devices differ in the sign of a NaN.
      double real = std::bit_cast<double>(bits);
      return print(concat(conversion.letter),
                   std::isnan(real) ? std::abs(real) : real);
    }
  }

  std::string_view rest;
};

} // namespace

/// The messages in an order that does not depend on the device. They point into
/// `bytes`.
static Result<std::vector<Message>> readArea(const Buffer &memory,
                                             const LogArea &layout,
                                             const LogArea &state,
                                             std::vector<uint8_t> &bytes) {
  bytes.resize(std::min<uint64_t>(state.lost ? state.end : state.claimed,
                                  layout.capacity));
  CORAL_TRY(memory.read(layout.offset, bytes));
  std::vector<Message> messages;
  for (std::string_view rest = textOf(bytes);
       rest.size() >= sizeof(LogRecord);) {
    LogRecord header;
    std::memcpy(&header, rest.data(), sizeof header);
    if (header.bytes < sizeof header || header.bytes > rest.size())
      break;
    messages.push_back(
        {header, rest.substr(sizeof header, header.bytes - sizeof header)});
    rest.remove_prefix(header.bytes);
  }
  std::ranges::sort(messages, {}, [](const Message &message) {
    const LogRecord &header = message.header;
    return std::tuple(header.workgroup, header.barriers, header.invocation,
                      message.body.data());
  });
  return messages;
}

Result<std::shared_ptr<Log>> Log::create(Device &device) {
  constexpr uint64_t failureBytes = 1 << 20;
  std::optional<uint64_t> printBytes = 8 << 20;
  if (const char *text = std::getenv("CORAL_PRINT_BYTES"))
    printBytes = parseUnsigned(text);
  if (!printBytes || *printBytes > UINT32_MAX)
    return usageFailure("CORAL_PRINT_BYTES must be a number below 4 GiB");

  auto log = std::make_shared<Log>();
  log->empty.failures = {sizeof(LogHeader), failureBytes};
  log->empty.prints = {sizeof(LogHeader) + failureBytes, *printBytes};
  auto memory = device.allocate(log->empty.prints.offset + *printBytes);
  CORAL_TRY(memory);
  log->memory = std::move(*memory);
  CORAL_TRY(log->clear());
  return log;
}

Status Log::clear() {
  return memory->write(0, {reinterpret_cast<uint8_t *>(&empty), sizeof empty});
}

Status Log::collect(const Launch &launch, const Printer &printer) {
  LogHeader state;
  CORAL_TRY(
      memory->read(0, {reinterpret_cast<uint8_t *>(&state), sizeof state}));
  if (!state.prints.claimed && !state.failedInvocations)
    return {};
  CORAL_TRY(clear());
  const std::string &kernel = launch.kernel->info().name;

  std::vector<uint8_t> bytes;
  if (printer) {
    auto prints = readArea(*memory, empty.prints, state.prints, bytes);
    CORAL_TRY(prints);
    printer(joinWith(*prints, "", [](const Message &message) {
      return Formatter(message.body).run();
    }));
    if (state.prints.lost)
      std::fputs(concat("warning: ", state.prints.lost, " messages of '",
                        kernel, "' are lost; CORAL_PRINT_BYTES=",
                        state.prints.claimed, " makes room for all\n")
                     .c_str(),
                 stderr);
  }
  if (!state.failedInvocations)
    return {};

  auto failures = readArea(*memory, empty.failures, state.failures, bytes);
  CORAL_TRY(failures);
  if (failures->empty())
    return inputFailure(concat("an assertion failed in '", kernel, "'"));
  const auto &[first, body] = failures->front();
  uint64_t others = state.failedInvocations - 1;
  return inputFailure(
      concat(Formatter(body).run(), "\nnote: in ",
             describeInvocation(unravel(first.invocation, launch.block),
                                unravel(first.workgroup, launch.groups)),
             " of '", kernel, "'",
             others ? concat("; ", others, " more failed an assertion") : ""));
}

Dim3 unravel(uint64_t index, Dim3 extents) {
  uint64_t row = index / extents[0];
  return {uint32_t(index % extents[0]), uint32_t(row % extents[1]),
          uint32_t(row / extents[1])};
}

std::string describeInvocation(Dim3 invocation, Dim3 workgroup) {
  auto show = [](Dim3 id) {
    return concat("(", id[0], ", ", id[1], ", ", id[2], ")");
  };
  return concat("invocation ", show(invocation), " of workgroup ",
                show(workgroup));
}

} // namespace coral::runtime
