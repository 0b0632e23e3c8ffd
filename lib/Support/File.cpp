//===- File.cpp - Reading and writing whole files -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Support/File.h"
#include "coral/Support/Text.h"

#include <cerrno>
#include <climits>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace coral {

using Pieces = std::initializer_list<std::span<const uint8_t>>;

/// Describes errno.
static Failure fileFailure(std::string_view verb, const std::string &path) {
  std::string_view cause = std::strerror(errno);
  return inputFailure(concat("cannot ", verb, " '", path, "': ", cause));
}

static Result<OwnedBytes> readAll(int fd, const std::string &path) {
  struct stat status{};
  if (fstat(fd, &status))
    return fileFailure("read", path);
  // The spare room lets the read that finds the end happen without growing.
  OwnedBytes bytes;
  CORAL_TRY(bytes.resize(status.st_size + 4096));
  uint64_t filled = 0;
  while (ssize_t got = read(fd, bytes.data() + filled, bytes.size() - filled)) {
    if (got < 0 && errno != EINTR)
      return fileFailure("read", path);
    filled += std::max<ssize_t>(got, 0);
    if (filled == bytes.size())
      CORAL_TRY(bytes.resize(2 * filled));
  }
  CORAL_TRY(bytes.resize(filled));
  return bytes;
}

Result<OwnedBytes> readWholeFile(const std::string &path) {
  if (path == "-")
    return readAll(STDIN_FILENO, path);
  int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return fileFailure("read", path);
  Result<OwnedBytes> bytes = readAll(fd, path);
  close(fd);
  return bytes;
}

static Status writeAll(int fd, const std::string &path, Pieces pieces) {
  for (std::span<const uint8_t> rest : pieces)
    while (!rest.empty()) {
      ssize_t put = write(fd, rest.data(), rest.size());
      if (put < 0 && errno != EINTR)
        return fileFailure("write", path);
      rest = rest.subspan(std::max<ssize_t>(put, 0));
    }
  return {};
}

static Status writeAndClose(int fd, const std::string &path, Pieces pieces) {
  if (fd < 0)
    return fileFailure("write", path);
  Status written = writeAll(fd, path, pieces);
  if (close(fd) && written)
    return fileFailure("write", path);
  return written;
}

Status writeWholeFile(const std::string &path, Pieces pieces) {
  if (path == "-" || path == "/dev/stdout")
    return writeAll(STDOUT_FILENO, path, pieces);
  struct stat status{};
  bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode))
    return writeAndClose(open(path.c_str(), O_WRONLY | O_CLOEXEC), path,
                         pieces);

  // Replace what a symbolic link points to, not the link.
  char resolved[PATH_MAX];
  std::string target = realpath(path.c_str(), resolved) ? resolved : path;
  std::string temporary = concat(target, ".", getpid(), ".tmp");
  int fd = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                exists ? status.st_mode & 0777 : 0666);
  Status written = writeAndClose(fd, path, pieces);
  if (written && rename(temporary.c_str(), target.c_str()))
    written = fileFailure("write", path);
  if (!written && fd >= 0)
    unlink(temporary.c_str());
  return written;
}

} // namespace coral
