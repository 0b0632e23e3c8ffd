//===- SandboxTest.cpp - What a worker may no longer do -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sandbox.h"

#include <gtest/gtest.h>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace coral::service;

namespace {

class SandboxTest : public testing::Test {
protected:
  enum Outcome { Held, Broken, Unavailable };

  void SetUp() override {
    ASSERT_TRUE(mkdtemp(root.data()));
    ASSERT_EQ(mkdir((root + "/in").c_str(), 0700), 0);
    ASSERT_EQ(close(creat((root + "/out").c_str(), 0600)), 0);
  }

  void TearDown() override {
    for (const char *name : {"/in/file", "/in", "/out", ""})
      std::remove((root + name).c_str());
  }

  /// Confinement is for good, so `holds` runs in a child.
  void check(bool Confinement::*means, const std::function<bool()> &holds) {
    pid_t child = fork();
    if (child == 0)
      _exit(!(confineTo(root + "/in").*means) ? Unavailable
            : holds()                         ? Held
                                              : Broken);
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_TRUE(WIFEXITED(status));
    if (WEXITSTATUS(status) == Unavailable)
      GTEST_SKIP() << "this kernel cannot confine a process so";
    EXPECT_EQ(WEXITSTATUS(status), Held);
  }

  std::string root = testing::TempDir() + "coral-sandbox-XXXXXX";
};

TEST_F(SandboxTest, OpensFilesOnlyInItsFolder) {
  check(&Confinement::ofFiles, [&] {
    return creat((root + "/in/file").c_str(), 0600) >= 0 &&
           open((root + "/out").c_str(), O_RDONLY) < 0 && errno == EACCES;
  });
}

TEST_F(SandboxTest, RunsNoProgramAndMakesNoSocket) {
  check(&Confinement::ofCalls, [&] {
    // Unconfined, this would fail with ENOENT.
    execl((root + "/in/absent").c_str(), "absent", nullptr);
    return errno == EPERM && socket(AF_UNIX, SOCK_STREAM, 0) < 0;
  });
}

} // namespace
