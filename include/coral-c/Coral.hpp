//===- Coral.hpp - The C interface, with C++ ownership --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// C++17, and only this header: each class owns one object of Runtime.h, whose
// comments hold here too. Device::compile needs libcoral.so.

#ifndef CORAL_C_CORAL_HPP
#define CORAL_C_CORAL_HPP

#include "coral-c/Compiler.h"

#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <vector>

namespace coral::api {

template <typename Object, void (*release)(Object *)>
class Handle {
public:
  Handle() = default;
  explicit Handle(Object *adopted) : object(adopted) {}

  /// For calls of the C interface. Null if this was moved from.
  Object *get() const { return object.get(); }

private:
  struct Release {
    void operator()(Object *owned) const { release(owned); }
  };
  std::unique_ptr<Object, Release> object;
};

/// True on success.
class [[nodiscard]] Status {
public:
  explicit Status(CoralError *adopted = nullptr) : error(adopted) {}

  explicit operator bool() const { return !error.get(); }
  /// Of a failure.
  CoralErrorKind kind() const { return coralErrorKind(error.get()); }
  const char *message() const {
    return *this ? "" : coralErrorMessage(error.get());
  }

  /// Throws a failure as std::runtime_error. Without exceptions, it prints the
  /// message and ends the process.
  void check() const {
    if (*this)
      return;
#ifdef __cpp_exceptions
    throw std::runtime_error(message());
#else
    std::fprintf(stderr, "%s\n", message());
    std::exit(kind());
#endif
  }

private:
  Handle<CoralError, coralErrorRelease> error;
};

/// A value, or the reason why there is none.
template <typename T>
class [[nodiscard]] Expected : public Status {
public:
  Expected(CoralError *adopted, T value)
      : Status(adopted), held(std::move(value)) {}

  /// These check first.
  T &value() & { return check(), held; }
  T value() && { return check(), std::move(held); }

private:
  T held;
};

namespace detail {

/// Calls a function of the C interface whose last parameter takes a new object.
template <typename T, typename Create, typename... Arguments>
Expected<T> create(Create function, Arguments... arguments) {
  decltype(T().get()) made = nullptr;
  CoralError *error = function(arguments..., &made);
  return {error, T(made)};
}

template <typename Range>
size_t bytesOf(const Range &range) {
  static_assert(std::is_trivially_copyable_v<
                std::remove_reference_t<decltype(*std::data(range))>>);
  return std::size(range) * sizeof *std::data(range);
}

} // namespace detail

/// Offsets count bytes. A range is a vector, an array or a span.
class Buffer : public Handle<CoralBuffer, coralBufferRelease> {
public:
  using Handle::Handle;

  uint64_t size() const { return coralBufferSize(get()); }
  uint64_t address() const { return coralBufferAddress(get()); }

  template <typename Range>
  Status write(const Range &from, uint64_t offset = 0) const {
    return Status(coralBufferWrite(get(), offset, std::data(from),
                                   detail::bytesOf(from)));
  }
  template <typename Range>
  Status read(Range &&to, uint64_t offset = 0) const {
    return Status(
        coralBufferRead(get(), offset, std::data(to), detail::bytesOf(to)));
  }
  Status copy(uint64_t offset, const Buffer &from, uint64_t fromOffset,
              uint64_t bytes) const {
    return Status(
        coralBufferCopy(get(), offset, from.get(), fromOffset, bytes));
  }
};

/// A range that its device copies at full speed.
template <typename T>
class HostArray : public Handle<CoralHostMemory, coralHostMemoryRelease> {
public:
  HostArray(CoralHostMemory *adopted, size_t count)
      : Handle(adopted), count(count) {}

  T *data() const { return static_cast<T *>(coralHostMemoryData(get())); }
  size_t size() const { return count; }
  T *begin() const { return data(); }
  T *end() const { return data() + count; }
  T &operator[](size_t index) const { return data()[index]; }

private:
  size_t count;
};

class Launch : public Handle<CoralLaunch, coralLaunchRelease> {
public:
  using Handle::Handle;

  void setGroups(uint32_t x, uint32_t y = 1, uint32_t z = 1) {
    coralLaunchSetGroups(get(), x, y, z);
  }
  void setBlock(uint32_t x, uint32_t y = 1, uint32_t z = 1) {
    coralLaunchSetBlock(get(), x, y, z);
  }
  void setSharedBytes(uint32_t bytes) {
    coralLaunchSetSharedBytes(get(), bytes);
  }

  Status bind(uint32_t group, uint32_t binding, const Buffer &buffer) {
    return bind(group, binding, buffer, 0, buffer.get() ? buffer.size() : 0);
  }
  Status bind(uint32_t group, uint32_t binding, const Buffer &buffer,
              uint64_t offset, uint64_t bytes) {
    return Status(coralLaunchBindBuffer(get(), group, binding, buffer.get(),
                                        offset, bytes));
  }
  template <typename T>
  Status bindValue(uint32_t group, uint32_t binding, const T &value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return Status(
        coralLaunchBindBytes(get(), group, binding, &value, sizeof value));
  }

  Status run() { return Status(coralLaunchRun(get())); }
  /// The milliseconds of each of `count` launches.
  Expected<std::vector<double>> time(uint32_t count) {
    std::vector<double> times(count);
    CoralError *error = coralLaunchTime(get(), count, times.data());
    return {error, std::move(times)};
  }
};

class Module : public Handle<CoralModule, coralModuleRelease> {
public:
  using Handle::Handle;

  /// Null past the last.
  const CoralKernelInfo *kernel(size_t index) const {
    return coralModuleKernel(get(), index);
  }
  Expected<Launch> createLaunch(const char *entry = nullptr) const {
    return detail::create<Launch>(coralLaunchCreate, get(), entry);
  }
};

class Batch : public Handle<CoralBatch, coralBatchRelease> {
public:
  using Handle::Handle;

  Status add(const Launch &launch) {
    return Status(coralBatchAddLaunch(get(), launch.get()));
  }
  Status addCopy(const Buffer &to, uint64_t toOffset, const Buffer &from,
                 uint64_t fromOffset, uint64_t bytes) {
    return Status(coralBatchAddCopy(get(), to.get(), toOffset, from.get(),
                                    fromOffset, bytes));
  }
  Status set(size_t step, const Launch &launch) {
    return Status(coralBatchSetLaunch(get(), step, launch.get()));
  }
  Status replay() { return Status(coralBatchReplay(get())); }
};

class Device : public Handle<CoralDevice, coralDeviceRelease> {
public:
  using Handle::Handle;

  /// Calls `visit` with the CoralDeviceInfo of each device, best first. It must
  /// not throw.
  template <typename Visit>
  static Status list(Visit visit) {
    return Status(coralListDevices(
        [](const CoralDeviceInfo *info, void *context) noexcept {
          (*static_cast<Visit *>(context))(*info);
        },
        &visit));
  }
  static Expected<Device> open(const char *id = nullptr,
                               uint32_t timeoutMs = 0) {
    return detail::create<Device>(coralDeviceOpen, id, timeoutMs);
  }

  const CoralDeviceInfo &info() const { return *coralDeviceInfo(get()); }

  Expected<Buffer> allocate(uint64_t bytes) const {
    return detail::create<Buffer>(coralBufferCreate, get(), bytes);
  }
  /// A new buffer that holds a copy of the range.
  template <typename Range>
  Expected<Buffer> upload(const Range &from) const {
    CoralBuffer *made = nullptr;
    size_t bytes = detail::bytesOf(from);
    CoralError *error = coralBufferCreate(get(), bytes, &made);
    if (!error)
      error = coralBufferWrite(made, 0, std::data(from), bytes);
    return {error, Buffer(made)};
  }
  template <typename T>
  Expected<HostArray<T>> allocateHost(size_t count) const {
    CoralHostMemory *made = nullptr;
    size_t bytes = count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T);
    CoralError *error = coralHostMemoryCreate(get(), bytes, &made);
    return {error, HostArray<T>(made, count)};
  }

  template <typename Range>
  Expected<Module> load(const Range &binary) const {
    return detail::create<Module>(coralModuleLoad, get(), std::data(binary),
                                  detail::bytesOf(binary));
  }
  /// The extension of `name` gives the language.
  Expected<Module> compile(const char *name, std::string_view source,
                           std::vector<const char *> options = {}) const {
    options.push_back(nullptr);
    return detail::create<Module>(coralModuleCompile, get(), name,
                                  source.data(), source.size(), options.data());
  }

  Expected<Batch> createBatch() const {
    return detail::create<Batch>(coralBatchCreate, get());
  }

  Status enqueue(const Launch &launch) const {
    return Status(coralDeviceEnqueueLaunch(get(), launch.get()));
  }
  Status enqueue(Batch &batch) const {
    return Status(coralDeviceEnqueueBatch(get(), batch.get()));
  }
  Status wait() const { return Status(coralDeviceWait(get())); }
};

} // namespace coral::api

#endif // CORAL_C_CORAL_HPP
