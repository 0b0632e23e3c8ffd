//===- Store.cpp - Checksummed files in a bounded folder ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Store.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace coral::cache {

/// Each shard has its share of the limit, so a write scans only one of them.
static constexpr StringLiteral shardNames = "0123456789abcdef";
static constexpr uint64_t blockBytes = 4096;

/// The user may have named a folder that holds other things.
static bool isOurs(StringRef name) {
  return all_of(name.take_front(digestLength), isHexDigit) &&
         name.substr(digestLength).starts_with(".coral");
}

static std::vector<Store::File> listShard(const std::string &shard) {
  std::vector<Store::File> files;
  std::error_code error;
  for (fs::directory_iterator at(shard, error, /*follow_symlinks=*/false), end;
       !error && at != end; at.increment(error))
    if (isOurs(sys::path::filename(at->path())))
      if (auto status = at->status())
        files.push_back({at->path(), alignTo(status->getSize(), blockBytes),
                         status->getLastModificationTime()});
  return files;
}

static void trimShard(const std::string &shard, uint64_t limitBytes) {
  std::vector<Store::File> files = listShard(shard);
  std::ranges::sort(files, std::greater(), &Store::File::lastUse);
  uint64_t kept = 0;
  for (const Store::File &file : files)
    if (kept += file.bytes; kept > limitBytes)
      unlink(file.path.c_str());
}

std::optional<std::string> Store::get(const Digest &key) const {
  std::string path = getPath(key);
  int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (fd < 0)
    return std::nullopt;
  scope_exit closer([fd] { close(fd); });
  // An entry is code that this user is about to run.
  struct stat status{};
  if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
      status.st_uid != geteuid() || uint64_t(status.st_size) > limitBytes)
    return std::nullopt;
  auto file = MemoryBuffer::getOpenFile(fd, path, status.st_size,
                                        /*RequiresNullTerminator=*/false,
                                        /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  StringRef payload = (*file)->getBuffer().substr(digestLength);
  if (!(*file)->getBuffer().starts_with(getDigest({key, payload})))
    return std::nullopt;
  futimens(fd, nullptr);
  return payload.str();
}

void Store::put(const Digest &key, StringRef payload) const {
  uint64_t shardBytes = limitBytes / shardNames.size();
  std::string shard = getShard(key[0]), path = getPath(key);
  if (alignTo(digestLength + payload.size(), blockBytes) > shardBytes ||
      fs::create_directories(shard, /*IgnoreExisting=*/true, fs::owner_all))
    return;
  // LLVM's TempFile would install signal handlers in the host program.
  std::string temporary = path + ".XXXXXX";
  int fd = mkostemp(temporary.data(), O_CLOEXEC);
  if (fd < 0)
    return;
  raw_fd_ostream os(fd, /*shouldClose=*/true);
  os << getDigest({key, payload}) << payload;
  os.close();
  if (os.has_error() || fs::rename(temporary, path))
    unlink(temporary.c_str());
  os.clear_error();
  trimShard(shard, shardBytes);
}

std::vector<Store::File> Store::list() const {
  std::vector<File> files;
  if (!folder.empty())
    for (char digit : shardNames)
      append_range(files, listShard(getShard(digit)));
  return files;
}

} // namespace coral::cache
