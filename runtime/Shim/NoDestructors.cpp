//===- NoDestructors.cpp - Keeps a library usable to the end --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Programs call CUDA from their own static destructors, and a launch may still
// be running then. The linker sends this library's calls of __cxa_atexit here,
// so none of its statics, nor those of the runtime in it, is ever destroyed.

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void *), void *, void *) {
  return 0;
}
