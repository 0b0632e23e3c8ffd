//===- Cache.cpp - Compilations kept on disk ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Compiler/Cache.h"

#include "Store.h"
#include "coral/Binary/Note.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;

namespace coral {
namespace {

constexpr uint64_t defaultLimitBytes = 256 << 20;

struct Entry {
  Compilation compilation;
  /// Each path where an include was sought, with what lay there.
  std::map<std::string, cache::Digest> includes;

  bool isCurrent() const {
    return all_of(includes, [](const auto &include) {
      return cache::getFileDigest(include.first) == include.second;
    });
  }
};

/// Only the build that wrote an entry reads it, so the format has no version.
std::string encode(const Entry &entry) {
  std::string payload;
  raw_string_ostream os(payload);
  auto put = [&](StringRef piece) {
    encodeULEB128(piece.size(), os);
    os << piece;
  };
  // This binding stops compiling when a field is added. Store it too.
  const auto &[bytes, kernels, warnings] = entry.compilation;
  put(toStringRef(bytes));
  put(toStringRef(binary::encodeNote({"", kernels})));
  put(warnings);
  for (const auto &[path, digest] : entry.includes) {
    put(path);
    put(digest);
  }
  return payload;
}

std::optional<Entry> decode(StringRef payload) {
  DataExtractor data(payload, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor at(0);
  auto take = [&] { return data.getBytes(at, data.getULEB128(at)); };
  StringRef bytes = take();
  Result<binary::Note> note = binary::decodeNote(arrayRefFromStringRef(take()));
  Entry entry{{{bytes.begin(), bytes.end()}, {}, take().str()}};
  while (at && !data.eof(at)) {
    std::string path = take().str();
    entry.includes[path] = take();
  }
  if (errorToBool(at.takeError()) || !note)
    return std::nullopt;
  entry.compilation.kernels = std::move(note->kernels);
  return entry;
}

Result<Compilation> compileInTurn(std::string_view name,
                                  std::string_view source,
                                  const CompileOptions &options) {
  static std::mutex turn;
  std::lock_guard lock(turn);
  return compile(name, source, options);
}

StringRef getVariable(const char *name) { return std::getenv(name); }

std::string chooseFolder() {
  if (StringRef own = getVariable("CORAL_CACHE_DIR"); !own.empty())
    return own.str();
  if (StringRef xdg = getVariable("XDG_CACHE_HOME"); xdg.starts_with("/"))
    return xdg.str() + "/coral";
  StringRef home = getVariable("HOME");
  return home.empty() ? "" : home.str() + "/.cache/coral";
}

std::optional<uint64_t> parseSize(StringRef text) {
  unsigned shift = text.consume_back_insensitive("K")   ? 10
                   : text.consume_back_insensitive("M") ? 20
                   : text.consume_back_insensitive("G") ? 30
                                                        : 0;
  uint64_t count;
  if (text.getAsInteger(10, count) || count > UINT64_MAX >> shift)
    return std::nullopt;
  return count << shift;
}

} // namespace

Result<CompileCache> CompileCache::fromEnvironment() {
  StringRef size = getVariable("CORAL_CACHE_SIZE");
  std::optional<uint64_t> limit =
      size.empty() ? defaultLimitBytes : parseSize(size);
  if (!limit)
    return usageFailure("CORAL_CACHE_SIZE is '" + size.str() +
                        "'; give a size such as 500M, or 0 for no cache");
  return CompileCache(chooseFolder(), *limit);
}

Result<CompileCache::Outcome>
CompileCache::compile(std::string_view name, std::string_view source,
                      const CompileOptions &options) const {
  auto report = [&](const std::string &path) {
    if (options.import.onInclude)
      options.import.onInclude(path);
  };
  cache::Store store(folder, limitBytes);
  auto key = isEnabled() ? cache::getKey(name, source, options) : std::nullopt;
  if (auto payload = key ? store.get(*key) : std::nullopt) {
    if (auto entry = decode(*payload); entry && entry->isCurrent()) {
      for_each(make_first_range(entry->includes), report);
      return Outcome{std::move(entry->compilation), /*wasCached=*/true};
    }
  }

  Entry entry;
  CompileOptions watched = options;
  watched.import.onInclude = [&](const std::string &path) {
    if (key && !entry.includes.contains(path))
      entry.includes[path] = cache::getFileDigest(path);
    report(path);
  };
  Result<Compilation> compiled = compileInTurn(name, source, watched);
  CORAL_TRY(compiled);
  entry.compilation = std::move(*compiled);
  // An include may have been edited between its digest and its reading.
  if (key && entry.isCurrent())
    store.put(*key, encode(entry));
  return Outcome{std::move(entry.compilation)};
}

CompileCache::Usage CompileCache::measure() const {
  Usage usage;
  for (const auto &file : cache::Store(folder, limitBytes).list()) {
    ++usage.entries;
    usage.bytes += file.bytes;
  }
  return usage;
}

Status CompileCache::clear() const {
  for (const auto &file : cache::Store(folder, limitBytes).list())
    if (std::error_code error = sys::fs::remove(file.path))
      return inputFailure("cannot remove '" + file.path +
                          "': " + error.message());
  return {};
}

} // namespace coral
