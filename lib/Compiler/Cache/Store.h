//===- Store.h - Checksummed files in a bounded folder --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// There are no locks. A file appears whole, by a rename, and its checksum
// exposes whatever a crash, a full disk or another program has done to it.

#ifndef CORAL_LIB_COMPILER_CACHE_STORE_H
#define CORAL_LIB_COMPILER_CACHE_STORE_H

#include "Key.h"

#include "llvm/Support/Chrono.h"

namespace coral::cache {

class Store {
public:
  Store(std::string folder, uint64_t limitBytes)
      : folder(std::move(folder)), limitBytes(limitBytes) {}

  /// Nothing if the entry is absent or damaged.
  std::optional<std::string> get(const Digest &key) const;
  /// Does its best, and then evicts the entries that were used longest ago.
  void put(const Digest &key, llvm::StringRef payload) const;

  struct File {
    std::string path;
    /// In whole blocks.
    uint64_t bytes;
    llvm::sys::TimePoint<> lastUse;
  };
  /// The entries, and those that are being written or were abandoned.
  std::vector<File> list() const;

private:
  std::string getShard(char digit) const { return folder + '/' + digit; }
  std::string getPath(const Digest &key) const {
    return getShard(key[0]) + '/' + key + ".coral";
  }

  std::string folder;
  uint64_t limitBytes;
};

} // namespace coral::cache

#endif // CORAL_LIB_COMPILER_CACHE_STORE_H
