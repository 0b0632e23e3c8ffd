//===- Sandbox.cpp - What a worker may no longer do -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sandbox.h"

#include <cerrno>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace coral::service {

static bool confineFiles(const std::string &folder) {
  // All the rights of Landlock's first version.
  landlock_ruleset_attr handled{(LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1};
  int rules = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (rules < 0)
    return false;
  landlock_path_beneath_attr allowed{
      LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE |
          LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
          LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
          LANDLOCK_ACCESS_FS_REMOVE_DIR,
      open(folder.c_str(), O_PATH | O_DIRECTORY)};
  bool isConfined = syscall(SYS_landlock_add_rule, rules,
                            LANDLOCK_RULE_PATH_BENEATH, &allowed, 0) == 0 &&
                    syscall(SYS_landlock_restrict_self, rules, 0) == 0;
  close(allowed.parent_fd);
  close(rules);
  return isConfined;
}

static bool confineCalls() {
#ifdef __x86_64__
  constexpr sock_filter refuse =
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM);
  // Calls of the 32-bit conventions have other numbers.
  std::vector<sock_filter> filter{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
      refuse,
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, __X32_SYSCALL_BIT, 0, 1),
      refuse};
  for (uint32_t call :
       {SYS_execve, SYS_execveat, SYS_socket, SYS_connect, SYS_io_uring_setup,
        SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_open,
        SYS_kill, SYS_truncate})
    filter.insert(filter.end(),
                  {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), refuse});
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  sock_fprog program{uint16_t(filter.size()), filter.data()};
  // Without this flag, older kernels also turn speculation off.
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                 SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
#else
  return false;
#endif
}

Confinement confineTo(const std::string &folder) {
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    return {};
  return {confineFiles(folder), confineCalls()};
}

} // namespace coral::service
