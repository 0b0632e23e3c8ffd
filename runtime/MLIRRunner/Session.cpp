//===- Session.cpp - The device behind the mgpu entry points --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Session.h"

#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Batch.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Runtime/Driver.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

namespace coral::runtime::mgpu {

static uint64_t addressOf(const void *pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

Result<Device *> Session::getDevice(std::string_view target) {
  if (device)
    return device.get();
  const char *id = std::getenv("CORAL_DEVICE");
  auto isSuitable = [&](const DeviceInfo &info) {
    return target.empty() || canRun(info, target);
  };
  auto opened = id && *id ? openDevice(id) : openBestDevice(isSuitable);
  CORAL_TRY(opened);
  device = std::move(*opened);
  return device.get();
}

//===----------------------------------------------------------------------===//
// Modules and launches
//===----------------------------------------------------------------------===//

Result<Module *> Session::load(std::span<const uint8_t> object) {
  Result<binary::Note> note = describeBinary(object);
  CORAL_TRY(getDevice(note ? note->target : ""));
  std::vector<uint8_t> compiled;
  if (!note && !binary::ElfFile::hasMagic(object)) {
    auto result = compileObject(object, device->info().target);
    CORAL_TRY(result);
    object = compiled = std::move(*result);
  }
  Result<std::unique_ptr<Module>> module = device->load(object);
  CORAL_TRY(module);
  return modules.emplace_back(std::move(*module)).get();
}

void Session::unload(Module *module) {
  std::erase_if(modules, [&](auto &owned) { return owned.get() == module; });
}

Status Session::launch(const Kernel &kernel, Dim3 groups, Dim3 block,
                       uint32_t dynamicSharedBytes,
                       std::span<void *const> params) {
  const binary::KernelInfo &info = kernel.info();
  if (!info.bindings.empty() || params.size() != info.params.size())
    return inputFailure(concat("'", info.name, "' does not take ",
                               params.size(), " positional parameters"));
  // A loop without iterations lowers to a grid without blocks.
  if (std::ranges::count(groups, 0u) > 0)
    return {};

  Arguments arguments;
  std::set<SharedRange *> used;
  for (const binary::Param &param : info.params) {
    std::span value(static_cast<const uint8_t *>(params[param.binding]),
                    param.bytes);
    Argument &argument = arguments[{0, param.binding}] = value;
    uint64_t address = 0;
    if (param.bytes != sizeof address || device->info().target == "cpu")
      continue;
    std::memcpy(&address, value.data(), sizeof address);
    if (SharedRange *range = findShared(address)) {
      if (used.insert(range).second)
        CORAL_TRY(range->upload(*device));
      argument = BufferRange{
          range->mirror.get(),
          range->skew() + address - addressOf(range->host.data()), 0};
    }
  }
  Result<Launch> launch = makeLaunch(kernel, groups, block, arguments);
  CORAL_TRY(launch);
  launch->dynamicSharedBytes = dynamicSharedBytes;
  CORAL_TRY(device->run({&*launch, 1}));
  for (SharedRange *range : used)
    CORAL_TRY(range->download());
  return {};
}

//===----------------------------------------------------------------------===//
// Device memory
//===----------------------------------------------------------------------===//

Session::Place Session::locate(const void *pointer) const {
  auto after = buffers.upper_bound(addressOf(pointer));
  if (after == buffers.begin())
    return {};
  Buffer &buffer = *std::prev(after)->second;
  uint64_t offset = addressOf(pointer) - buffer.address();
  return offset < buffer.size() ? Place{&buffer, offset} : Place{};
}

Result<void *> Session::allocate(uint64_t bytes, bool isHostShared) {
  if (bytes == 0)
    return nullptr;
  if (isHostShared) {
    void *memory = std::calloc(bytes, 1);
    if (!memory)
      return deviceFailure(concat("cannot allocate ", bytes, " bytes"));
    shared.erase(addressOf(memory));
    share(memory, bytes);
    shared.at(addressOf(memory)).isOwned = true;
    return memory;
  }
  CORAL_TRY(getDevice());
  Result<std::unique_ptr<Buffer>> buffer = device->allocate(bytes);
  CORAL_TRY(buffer);
  uint64_t address = (*buffer)->address();
  buffers[address] = std::move(*buffer);
  return std::bit_cast<void *>(address);
}

Status Session::free(void *pointer) {
  if (!pointer || buffers.erase(addressOf(pointer)) > 0)
    return {};
  auto found = shared.find(addressOf(pointer));
  if (found == shared.end() || !found->second.isOwned)
    return usageFailure("the memory is not from gpu.alloc, or is freed twice");
  shared.erase(found);
  std::free(pointer);
  return {};
}

Status Session::copy(void *to, const void *from, uint64_t bytes) {
  if (bytes == 0)
    return {};
  Place target = locate(to), source = locate(from);
  std::span hostTo(static_cast<uint8_t *>(to), bytes);
  std::span hostFrom(static_cast<const uint8_t *>(from), bytes);
  if (!target.buffer && !source.buffer) {
    std::memmove(to, from, bytes);
    return {};
  }
  if (!target.buffer)
    return source.buffer->read(source.offset, hostTo);
  if (!source.buffer)
    return target.buffer->write(target.offset, hostFrom);
  auto batch = device->record({Copy{target.buffer, target.offset, source.buffer,
                                    source.offset, bytes}});
  CORAL_TRY(batch);
  return (*batch)->replay();
}

Status Session::fill(void *to, std::span<const uint8_t> pattern,
                     uint64_t count) {
  Place target = locate(to);
  if (target.buffer &&
      count > (target.buffer->size() - target.offset) / pattern.size())
    return usageFailure("it reaches past the end of the allocation");
  constexpr uint64_t mostAtOnce = 1 << 18;
  std::vector<uint8_t> piece;
  for (uint64_t i = 0; i < std::min(count, mostAtOnce); ++i)
    piece.insert(piece.end(), pattern.begin(), pattern.end());
  uint64_t bytes = count * pattern.size();
  for (uint64_t done = 0; done < bytes; done += piece.size())
    CORAL_TRY(copy(static_cast<uint8_t *>(to) + done, piece.data(),
                   std::min<uint64_t>(piece.size(), bytes - done)));
  return {};
}

//===----------------------------------------------------------------------===//
// Host memory that kernels use
//===----------------------------------------------------------------------===//

void Session::share(void *start, uint64_t bytes) {
  if (bytes == 0)
    return;
  uint64_t address = addressOf(start);
  auto after = shared.upper_bound(address);
  if (after != shared.begin()) {
    auto before = std::prev(after);
    uint64_t end = before->first + before->second.host.size();
    // A view of what is shared already.
    if (before->first == address && address + bytes <= end)
      return;
    // Programs often free a memref without unregistering it, and the allocator
    // hands its memory out again.
    if (address < end)
      shared.erase(before);
  }
  shared.erase(after, shared.lower_bound(address + bytes));
  shared[address].host = {static_cast<uint8_t *>(start), bytes};
}

void Session::unshare(void *start) {
  auto found = shared.find(addressOf(start));
  if (found != shared.end() && !found->second.isOwned)
    shared.erase(found);
}

Session::SharedRange *Session::findShared(uint64_t address) {
  auto after = shared.upper_bound(address);
  if (after == shared.begin())
    return nullptr;
  auto &[start, range] = *std::prev(after);
  // Parameters have no types. The heap of a program that is not
  // position-independent lies where sizes do, so there only a start counts.
  constexpr uint64_t beyondAnySize = uint64_t(1) << 40;
  bool isInside = start >= beyondAnySize && address - start < range.host.size();
  return address == start || isInside ? &range : nullptr;
}

uint64_t Session::SharedRange::skew() const {
  return addressOf(host.data()) % binary::bindingAlignment;
}

Status Session::SharedRange::upload(Device &device) {
  if (!mirror) {
    auto buffer = device.allocate(skew() + host.size());
    CORAL_TRY(buffer);
    mirror = std::move(*buffer);
  }
  return mirror->write(skew(), host);
}

Status Session::SharedRange::download() {
  Result<OwnedBytes> now = OwnedBytes::zeros(host.size());
  CORAL_TRY(now);
  CORAL_TRY(mirror->read(skew(), now->span()));
  // A constant global may be registered, and must not be written.
  if (std::memcmp(host.data(), now->data(), host.size()) != 0)
    std::memcpy(host.data(), now->data(), host.size());
  return {};
}

} // namespace coral::runtime::mgpu
