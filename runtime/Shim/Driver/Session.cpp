//===- Session.cpp - The device, and all that lives on it -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Session.h"

#include "coral/Support/Text.h"

#include <atomic>
#include <cmath>
#include <cstdio>

#include <pthread.h>

namespace coral::shim {

static std::recursive_mutex mutex;
static std::atomic<Session *> theSession;
/// The threads and the device's mappings did not come along.
static bool isForked = false;

std::unique_lock<std::recursive_mutex> Session::lock() {
  return std::unique_lock(mutex);
}

Session *Session::get() { return theSession; }

/// A program may end without waiting for its last launch.
[[gnu::destructor]] static void finishLaunches() {
  if (std::unique_lock lock(mutex, std::try_to_lock); lock && Session::get())
    Session::get()->settle();
}

/// The driver `cuda` is passed over: the libcuda that it would load is this.
static Result<std::string> chooseDevice() {
  if (const char *id = std::getenv("CORAL_DEVICE"); id && *id) {
    Result<const runtime::Driver *> driver = runtime::findDriver(id);
    CORAL_TRY(driver);
    if (*driver == &runtime::cudaDriver)
      return usageFailure("the device 'cuda' needs NVIDIA's libcuda, whose "
                          "place the shim takes; choose 'nvidia'");
    return std::string(id);
  }
  auto drivers = runtime::driversByPreference();
  CORAL_TRY(drivers);
  std::erase(*drivers, &runtime::cudaDriver);
  for (const runtime::Driver *driver : *drivers)
    if (auto devices = driver->enumerate(); devices && !devices->empty()) {
      const runtime::DeviceInfo &best = devices->front();
      std::fprintf(stderr, "coral: running on %s (%s)\n", best.id.c_str(),
                   best.name.c_str());
      return best.id;
    }
  return deviceFailure("there is no device");
}

static Status readTimeout(runtime::DeviceOptions &options) {
  const char *text = std::getenv("CORAL_TIMEOUT");
  if (!text || !*text)
    return {};
  std::optional<double> seconds = parseDouble(text);
  if (!seconds || !(*seconds > 0 && *seconds <= 1e6))
    return usageFailure("CORAL_TIMEOUT must be seconds, above 0 and up to "
                        "1000000");
  options.timeout =
      std::chrono::milliseconds(int64_t(std::ceil(*seconds * 1e3)));
  return {};
}

Status Session::open(const std::string &id) {
  if (worker)
    worker->finish();
  worker.reset();
  device.reset();
  auto opened = runtime::openDevice(id, options);
  CORAL_TRY(opened);
  device = std::move(*opened);
  info = device->info();
  limits = Limits(info);
  worker.emplace(*device, turn);
  fault = Success;
  return {};
}

Code Session::initialize() {
  auto start = []() -> Status {
    auto session = std::make_unique<Session>();
    CORAL_TRY(readTimeout(session->options));
    Result<std::string> id = chooseDevice();
    CORAL_TRY(id);
    CORAL_TRY(session->open(*id));
    session->primary = session->makeHandle<ContextHandle>();
    // Never destroyed: the program's own destructors may still call.
    theSession = session.release();
    pthread_atfork(nullptr, nullptr, [] {
      isForked = true;
      theSession = nullptr;
    });
    return {};
  };
  static const Code outcome = [&] {
    Status started = start();
    return started ? Success : report(NoDevice, started.failure().message);
  }();
  return isForked ? NotInitialized : outcome;
}

void Session::enqueue(runtime::Launch launch) {
  worker->enqueue({std::move(launch)});
}

Code Session::settle() { return fault ? fault : check(worker->wait()); }

Code Session::check(const Status &status) {
  if (status)
    return fault;
  // All else that a device could find wrong with its input has been checked.
  bool isAssertion = status.failure().kind == FailureKind::Input;
  fault =
      report(isAssertion ? Assertion : LaunchFailed, status.failure().message);
  return fault;
}

std::pair<Address, Allocation *> Session::findAllocation(Address address) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin())
    return {};
  auto &[start, allocation] = *std::prev(after);
  if (address - start >= allocation.bytes)
    return {};
  return {start, &allocation};
}

Code Session::checkStream(StreamHandle stream) {
  // Null, and the handles of the legacy and the per-thread stream.
  return addressOf(stream) <= 2 || streams.contains(stream) ? Success
                                                            : InvalidHandle;
}

void Session::unloadModule(ModuleHandle module) {
  auto isOfModule = [&](auto &entry) { return entry.second.module == module; };
  std::erase_if(allocations, isOfModule);
  std::erase_if(functions, isOfModule);
  modules.erase(module);
}

void Session::clearContext(ContextHandle context) {
  settle();
  auto isOwned = [&](auto &entry) { return entry.second.owner == context; };
  std::erase_if(allocations, isOwned);
  std::erase_if(functions, isOwned);
  std::erase_if(modules, isOwned);
  std::erase_if(streams, isOwned);
  std::erase_if(events, isOwned);
  for (auto &[handle, library] : libraries)
    library.modules.erase(context);
  if (!fault || !allocations.empty() || !modules.empty())
    return;
  if (Status opened = open(std::string(info.id)); !opened)
    report(fault, opened.failure().message);
}

} // namespace coral::shim
