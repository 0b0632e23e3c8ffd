//===- Cache.cpp - The command that looks after the cache -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "coral/Compiler/Cache.h"
#include "coral/Support/JSON.h"

namespace coral::tools {

static std::string describe(const CompileCache &cache, bool json) {
  auto [entries, bytes] = cache.measure();
  if (json)
    return JSON::object({{"folder", cache.getFolder()},
                         {"enabled", cache.isEnabled()},
                         {"entries", entries},
                         {"bytes", bytes},
                         {"limit_bytes", cache.getLimitBytes()}})
        .text();
  if (cache.getFolder().empty())
    return "there is no cache; set CORAL_CACHE_DIR or HOME";
  return concat(cache.getFolder(), ": ", entries,
                entries == 1 ? " entry, " : " entries, ", bytes / 1024, " of ",
                cache.getLimitBytes() / 1024, " KiB");
}

Status cacheCommand(Words words) {
  CommandLine line("coral cache", "",
                   "Shows where 'coral run' and the libraries keep what they "
                   "have compiled.\n");
  bool clear = false, json = false;
  line.addFlag("--clear", "remove every entry first", clear);
  line.addFlag("--json", "print one JSON object", json);
  line.addEpilogue(R"(
Environment:
  CORAL_CACHE_DIR    the folder; default: $XDG_CACHE_HOME/coral or ~/.cache/coral
  CORAL_CACHE_SIZE   its limit, such as 2G; default: 256M; 0 turns it off

Examples:
  coral cache --clear
)");
  return line.run(words, [&](const std::string &) -> Status {
    Result<CompileCache> cache = CompileCache::fromEnvironment();
    CORAL_TRY(cache);
    if (clear)
      CORAL_TRY(cache->clear());
    return printOut(describe(*cache, json) + "\n");
  });
}

} // namespace coral::tools
