//===- ResultCache.h - Recent results, in memory --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_RESULTCACHE_H
#define CORAL_LIB_SERVICE_RESULTCACHE_H

#include "EventLoop.h"

#include <list>
#include <unordered_map>

namespace coral::service {

/// From a request's method and parameters to the text of its result. Nothing
/// else can change that result, since a request reads no file.
class ResultCache {
public:
  explicit ResultCache(uint64_t mostBytes) : mostBytes(mostBytes) {}

  /// Null if there is none.
  SharedText find(std::string_view key) {
    auto found = index.find(key);
    if (found == index.end())
      return nullptr;
    entries.splice(entries.begin(), entries, found->second);
    return found->second->result;
  }

  void insert(SharedText key, SharedText result) {
    Entry entry{std::move(key), std::move(result)};
    // One entry must not push out most of the others.
    if (entry.getBytes() > mostBytes / 4 || index.contains(*entry.key))
      return;
    bytes += entry.getBytes();
    entries.push_front(std::move(entry));
    index.emplace(*entries.front().key, entries.begin());
    while (bytes > mostBytes) {
      bytes -= entries.back().getBytes();
      index.erase(*entries.back().key);
      entries.pop_back();
    }
  }

  size_t size() const { return entries.size(); }
  uint64_t getBytes() const { return bytes; }

private:
  struct Entry {
    SharedText key, result;

    uint64_t getBytes() const {
      constexpr uint64_t overhead = 256;
      return key->capacity() + result->capacity() + overhead;
    }
  };

  uint64_t mostBytes, bytes = 0;
  /// The one used last is first.
  std::list<Entry> entries;
  std::unordered_map<std::string_view, std::list<Entry>::iterator> index;
};

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_RESULTCACHE_H
