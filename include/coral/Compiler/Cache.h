//===- Cache.h - Compilations kept on disk --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/cache.md gives the guarantees and the settings.

#ifndef CORAL_COMPILER_CACHE_H
#define CORAL_COMPILER_CACHE_H

#include "coral/Compiler/Compiler.h"

namespace coral {

/// A folder of compilations. Any number of threads and processes may share one.
/// A cache that cannot be read or written only makes compiling slower.
class CompileCache {
public:
  /// A cache that keeps nothing.
  CompileCache() = default;
  CompileCache(std::string folder, uint64_t limitBytes)
      : folder(std::move(folder)), limitBytes(limitBytes) {}

  /// The user's cache. Fails if CORAL_CACHE_SIZE is malformed.
  static Result<CompileCache> fromEnvironment();

  struct Outcome : Compilation {
    bool wasCached = false;
  };
  /// What coral::compile gives. Any thread may call it: those that miss take
  /// turns, as LLVM's options, lld and glslang keep state in globals.
  Result<Outcome> compile(std::string_view name, std::string_view source,
                          const CompileOptions &options) const;

  struct Usage {
    uint64_t entries = 0;
    uint64_t bytes = 0;
  };
  Usage measure() const;
  /// Removes the entries, and nothing else that the folder holds.
  Status clear() const;

  bool isEnabled() const { return !folder.empty() && limitBytes > 0; }
  const std::string &getFolder() const { return folder; }
  uint64_t getLimitBytes() const { return limitBytes; }

private:
  std::string folder;
  uint64_t limitBytes = 0;
};

} // namespace coral

#endif // CORAL_COMPILER_CACHE_H
