//===- RuntimeFolder.cpp - The files by which clients find a server -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RuntimeFolder.h"

#include "Identity.h"
#include "coral/Support/File.h"
#include "coral/Support/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace coral::service {

/// Describes errno.
static Failure fileFailure(std::string_view verb, const std::string &path) {
  std::string_view cause = std::strerror(errno);
  return inputFailure(concat("cannot ", verb, " '", path, "': ", cause));
}

static Failure alreadyServed(const std::string &socket) {
  return inputFailure("a server is already running on " + socket +
                      "; stop it, or set BIOMEOS_FAMILY_ID to another name");
}

static std::string readLink(const std::string &path) {
  char target[PATH_MAX];
  ssize_t size = readlink(path.c_str(), target, sizeof target);
  return {target, size_t(std::max<ssize_t>(size, 0))};
}

RuntimeFolder::RuntimeFolder(const Settings &settings) {
  SmallString<128> absolute(settings.folder);
  (void)sys::fs::make_absolute(absolute);
  sys::path::remove_dots(absolute);
  folder = absolute.str();
  std::string stem = concat(folder, "/", serviceName);
  socket = concat(stem, "-", settings.family, ".sock");
  own = concat(stem, "-", settings.family, ".run");
  discoveryFile = stem + ".json";
  link = concat(folder, "/", settings.domain, ".sock");
}

RuntimeFolder::~RuntimeFolder() {
  if (lockDescriptor < 0)
    return;
  withdraw();
  (void)sys::fs::remove_directories(own);
  close(lockDescriptor);
}

/// Whoever can write to the folder can put a socket in the place of ours.
Status RuntimeFolder::checkFolder() const {
  struct stat entry{}, status{};
  if (lstat(folder.c_str(), &entry) || stat(folder.c_str(), &status))
    return fileFailure("use", folder);
  auto isTrusted = [](uid_t user) { return user == geteuid() || user == 0; };
  if (!isTrusted(entry.st_uid) || !isTrusted(status.st_uid) ||
      (status.st_mode & S_IWOTH))
    return usageFailure("'" + folder +
                        "' belongs to another user, or anyone can write to it; "
                        "set XDG_RUNTIME_DIR to a folder of your own");
  return {};
}

Status RuntimeFolder::lock() {
  // A server that is just ending may remove the folder that we then lock.
  constexpr unsigned mostTries = 3;
  for (unsigned tries = 0; tries < mostTries; ++tries) {
    if (mkdir(own.c_str(), 0700) && errno != EEXIST)
      return fileFailure("create", own);
    int descriptor = open(own.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (descriptor < 0)
      return fileFailure("open", own);
    struct stat locked{}, named{};
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 &&
        fstat(descriptor, &locked) == 0 && lstat(own.c_str(), &named) == 0 &&
        locked.st_ino == named.st_ino) {
      lockDescriptor = descriptor;
      return {};
    }
    close(descriptor);
  }
  return alreadyServed(socket);
}

Status RuntimeFolder::claim(EventLoop &loop) {
  if (std::error_code error = sys::fs::create_directories(
          folder, /*IgnoreExisting=*/true, sys::fs::owner_all))
    return inputFailure("cannot create '" + folder + "': " + error.message());
  CORAL_TRY(checkFolder());
  CORAL_TRY(lock());
  (void)sys::fs::remove_directories(getScratch());

  if (struct stat status{}; lstat(socket.c_str(), &status) == 0) {
    if (!S_ISSOCK(status.st_mode))
      return inputFailure("'" + socket + "' is not a socket; move it away");
    // coralReef itself takes no lock.
    if (Stream::connect(loop, socket))
      return alreadyServed(socket);
    if (unlink(socket.c_str()))
      return fileFailure("remove", socket);
  }
  ownsSocket = true;
  return {};
}

Status RuntimeFolder::publish(std::string discovery) {
  if (struct stat status{};
      lstat(link.c_str(), &status) == 0 && !S_ISLNK(status.st_mode))
    return inputFailure("'" + link +
                        "' is not a link; move it away, or set "
                        "CORALREEF_CAPABILITY_DOMAIN to another name");
  // Each appears in one step, in the place of another family's if need be.
  std::string temporary = own + "/new";
  unlink(temporary.c_str());
  if (symlink(sys::path::filename(socket).str().c_str(), temporary.c_str()) ||
      rename(temporary.c_str(), link.c_str()))
    return fileFailure("create", link);
  published = std::move(discovery);
  CORAL_TRY(writeWholeFile(temporary, {bytesOf(published)}));
  if (rename(temporary.c_str(), discoveryFile.c_str()))
    return fileFailure("create", discoveryFile);
  return {};
}

void RuntimeFolder::withdraw() {
  if (!std::exchange(ownsSocket, false))
    return;
  if (Result<OwnedBytes> file = readWholeFile(discoveryFile);
      file && textOf(file->span()) == published)
    unlink(discoveryFile.c_str());
  if (readLink(link) == sys::path::filename(socket))
    unlink(link.c_str());
  unlink(socket.c_str());
}

} // namespace coral::service
