//===- Serve.cpp - The compile service ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "coral/Service/Service.h"

#include "llvm/Support/Threading.h"

namespace coral::tools {

using namespace service;

static constexpr std::string_view workerWord = "--as-worker";

static void addCount(CommandLine &line, std::string option,
                     std::string_view help, uint64_t least, uint64_t &result) {
  constexpr uint64_t most = 1 << 20;
  line.add(std::move(option), "N", concat(help, "; default: ", result),
           [least, &result](std::string_view text) -> Status {
             result = parseUnsigned(text).value_or(UINT64_MAX);
             if (result < least || result > most)
               return usageFailure(concat("expected a whole number from ",
                                          least, " to ", uint64_t(most)));
             return {};
           });
}

static void addSize(CommandLine &line, std::string option,
                    std::string_view help, uint64_t least, uint64_t &result) {
  line.add(std::move(option), "SIZE",
           concat(help, "; default: ", result >> 20, "M"),
           [least, &result](llvm::StringRef text) -> Status {
             unsigned shift = text.consume_back_insensitive("K")   ? 10
                              : text.consume_back_insensitive("M") ? 20
                              : text.consume_back_insensitive("G") ? 30
                                                                   : 0;
             uint32_t count = 0;
             if (text.getAsInteger(10, count))
               return usageFailure("expected a size such as 512K, 8M or 2G");
             result = uint64_t(count) << shift;
             if (result < least)
               return usageFailure(concat("the least is ", least >> 10, "K"));
             return {};
           });
}

static void addTime(CommandLine &line, std::string option,
                    std::string_view help, Duration &result) {
  line.add(std::move(option), "SECONDS",
           concat(help, "; default: ", int(result.count())),
           [&result](std::string_view text) -> Status {
             result = Duration(parseDouble(text).value_or(0));
             if (!(result.count() > 0 && result.count() <= 1e6))
               return usageFailure("expected more than 0 and at most 1000000");
             return {};
           });
}

static void addLimits(CommandLine &line, Limits &limits) {
  limits.workers =
      std::min(llvm::hardware_concurrency().compute_thread_count(), 8U);
  line.addHeading("Limits");
  addCount(line, "--workers", "compilations at once", 1, limits.workers);
  addCount(line, "--max-queue", "compilations that wait", 0, limits.queue);
  addCount(line, "--max-connections", "clients at once", 1, limits.connections);
  addSize(line, "--max-request", "of one request", 1 << 10,
          limits.requestBytes);
  addSize(line, "--cache-size", "of the results kept in memory", 0,
          limits.cacheBytes);
  addSize(line, "--compile-memory", "of one worker", 32 << 20,
          limits.compileBytes);
  addTime(line, "--compile-timeout", "for one request in a worker",
          limits.compileTime);
  addTime(line, "--client-timeout", "to send a request or take an answer",
          limits.clientTime);
  addTime(line, "--idle-timeout", "between requests", limits.idleTime);
  addTime(line, "--drain-timeout", "to finish after a signal",
          limits.drainTime);
}

Status serveCommand(Words words) {
  if (words.size() == 2 && words[0] == workerWord)
    return runWorker(parseUnsigned(words[1]).value_or(0));

  CommandLine line("coral serve", "",
                   "Compiles for clients of coralReef's JSON-RPC protocol, "
                   "until it is signalled.");
  Settings settings;
  settings.version = version();
  settings.workerArguments = {"coral", "serve", std::string(workerWord)};
  std::string tcp, tarpc;
  line.addHeading("Options");
  line.addString("--rpc-bind", "HOST:PORT",
                 "for TCP, or 'none'; default: a free port of 127.0.0.1", tcp);
  line.addString("--tarpc-bind", "ADDRESS", "ignored: there is no tarpc",
                 tarpc);
  line.add("--log-level", "LEVEL",
           "trace, debug, info (default), warn or error",
           [&](std::string_view name) -> Status {
             std::optional<LogLevel> level = parseLogLevel(name);
             if (!level)
               return usageFailure("expected trace|debug|info|warn|error");
             settings.logLevel = *level;
             return {};
           });
  addLimits(line, settings.limits);
  line.addEpilogue(R"(
The Unix socket is $XDG_RUNTIME_DIR/biomeos/shader.sock.
)");

  return line.run(words, [&](const std::string &) -> Status {
    CORAL_TRY(settings.readEnvironment());
    if (!tcp.empty())
      settings.tcp = tcp;
    if (!tarpc.empty())
      printError("coral: warning: --tarpc-bind is ignored; only JSON-RPC is "
                 "served\n");
    return serve(settings);
  });
}

} // namespace coral::tools
