//===- Session.h - The device, and all that lives on it -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A process has one device with one queue. Launches go to a thread that runs
// them in order, and any other use of the device first waits for that thread.
// Every order that streams and events can ask for follows from that.

#ifndef CORAL_RUNTIME_SHIM_DRIVER_SESSION_H
#define CORAL_RUNTIME_SHIM_DRIVER_SESSION_H

#include "CAPI/Worker.h"
#include "Shim/Driver/Image.h"
#include "Shim/Driver/Limits.h"
#include "Shim/DriverAPI.h"
#include "coral/Runtime/Driver.h"
#include "coral/Support/Bytes.h"

namespace coral::shim {

struct Context {
  unsigned flags = 0;
  int cachePreference = 0;
  /// The sizes of the stack and of printf's buffer, which are only reported.
  std::array<size_t, 2> limits{1024, 1 << 20};
};

struct Allocation {
  enum Kind { Device, Managed, Variable, Pinned, Registered };

  bool isOnHost() const { return kind == Pinned || kind == Registered; }

  ContextHandle owner = nullptr;
  Kind kind = Device;
  uint64_t bytes = 0;
  /// Null on the host. It may start before the allocation.
  runtime::Buffer *buffer = nullptr;
  /// What is freed with it, if anything.
  std::shared_ptr<void> storage;
  /// A variable's.
  ModuleHandle module = nullptr;
  unsigned flags = 0;
};

struct Module {
  ContextHandle owner = nullptr;
  LoadedImage image;
  /// Those that were asked for.
  std::map<std::string, FunctionHandle> functions;
};

struct Function {
  ContextHandle owner = nullptr;
  ModuleHandle module = nullptr;
  const runtime::Kernel *kernel = nullptr;
  /// What the kernel was compiled for, and what its registers allow.
  uint32_t boundThreads = 0, maxThreads = 0;
  uint32_t maxDynamicShared = 0;
  int sharedCarveout = -1;
};

/// An image that each context loads when it first needs it.
struct Library {
  OwnedBytes image;
  std::string name;
  std::map<ContextHandle, ModuleHandle> modules;
  std::map<std::string, FunctionHandle> kernels;
  /// Kept, so that each launch does not compile again.
  Code failure = Success;
};

struct LibraryKernel {
  LibraryHandle library = nullptr;
  std::string name;
};

struct Link {
  std::vector<int> keys;
  /// The caller's, where the logs' sizes go.
  void **values = nullptr;
  /// Empty until it is added. A zero follows it, which ends a text.
  std::vector<uint8_t> image;
};

struct Stream {
  ContextHandle owner = nullptr;
  unsigned flags = 0;
};

struct Event {
  ContextHandle owner = nullptr;
  bool isTimed = true;
  std::optional<std::chrono::steady_clock::time_point> time;
};

/// Null if the handle is not, or no longer, one of the table.
template <typename Handle, typename T>
T *lookUp(std::map<Handle, T> &table, Handle handle) {
  auto found = table.find(handle);
  return found == table.end() ? nullptr : &found->second;
}

class Session {
public:
  /// Takes the lock that guards all of this.
  static std::unique_lock<std::recursive_mutex> lock();
  /// Null before cuInit, and in the child of a fork.
  static Session *get();
  static Code initialize();

  /// Handles are numbers that are never used twice, in any table.
  template <typename Handle>
  Handle makeHandle() {
    return reinterpret_cast<Handle>(lastHandle += 16);
  }
  template <typename Handle, typename T>
  Handle add(std::map<Handle, T> &table, T object) {
    return table.emplace(makeHandle<Handle>(), std::move(object)).first->first;
  }

  void enqueue(runtime::Launch launch);
  /// Waits for the launches. The device is then free until the lock is let go.
  Code settle();
  /// Takes a failure of the device as lasting, as CUDA does.
  Code check(const Status &status);

  /// The allocation that holds a byte, and its address.
  std::pair<Address, Allocation *> findAllocation(Address address);
  Code checkStream(StreamHandle stream);
  /// Loads a library's kernel into the context, if need be.
  Code findFunction(ContextHandle context, FunctionHandle handle,
                    FunctionHandle &function);

  void unloadModule(ModuleHandle module);
  /// Releases what the context owns. After a fault, the device is opened anew
  /// once nothing is left on it.
  void clearContext(ContextHandle context);

  runtime::DeviceInfo info;
  Limits limits;
  /// Null only while there is a fault.
  std::unique_ptr<runtime::Device> device;
  Code fault = Success;

  std::map<ContextHandle, Context> contexts;
  /// It is among the contexts while it is retained.
  ContextHandle primary = nullptr;
  unsigned primaryUsers = 0, primaryFlags = 0;

  std::map<Address, Allocation> allocations;
  std::map<ModuleHandle, Module> modules;
  std::map<FunctionHandle, Function> functions;
  std::map<LibraryHandle, Library> libraries;
  std::map<FunctionHandle, LibraryKernel> libraryKernels;
  std::map<LinkHandle, Link> links;
  std::map<StreamHandle, Stream> streams;
  std::map<EventHandle, Event> events;

private:
  Status open(const std::string &id);

  runtime::DeviceOptions options;
  std::mutex turn;
  std::optional<runtime::Worker> worker;
  uintptr_t lastHandle = 0x1000;
};

/// The top of the calling thread's stack of contexts, or null.
ContextHandle getCurrentContext();

/// Calls `action(session)` under the lock.
template <typename Action>
Code withSession(Action action) {
  if (!Session::get())
    return NotInitialized;
  auto lock = Session::lock();
  return action(*Session::get());
}

/// The same, for a call that names a device.
template <typename Action>
Code withDevice(int device, Action action) {
  return withSession([&](Session &session) {
    return device == 0 ? action(session) : InvalidDevice;
  });
}

/// Calls `action(session, context)` if there is a context and no fault.
template <typename Action>
Code withContext(Action action) {
  return withSession([&](Session &session) -> Code {
    ContextHandle context = getCurrentContext();
    if (!session.contexts.contains(context))
      return context ? ContextIsDestroyed : InvalidContext;
    CORAL_CHECK(session.fault);
    return action(session, context);
  });
}

/// The same, once the launches so far have finished.
template <typename Action>
Code whenIdle(Action action) {
  return withContext([&](Session &session, ContextHandle context) -> Code {
    CORAL_CHECK(session.settle());
    return action(session, context);
  });
}

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_DRIVER_SESSION_H
