//===- NouveauDevice.cpp - NVIDIA's cards under Linux's own driver --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Nouveau/NouveauDevice.h"

#include "Core/F64Ratio.h"
#include "DRM/RenderNode.h"
#include "NVCompute/ComputeDevice.h"
#include "Nouveau/KernelABI.h"

#include <atomic>
#include <cerrno>
#include <drm.h>

namespace coral::runtime::nouveau {

using drm::RenderNode;
using namespace nvidia;

/// The kernel's own buffers go above ours, and both stay below 2^40.
constexpr uint64_t firstAddress = uint64_t(1) << 33;
constexpr uint64_t kernelAddress = uint64_t(1) << 39;

template <typename Call>
constexpr unsigned long requestOf =
    DRM_IOWR(DRM_COMMAND_BASE + Call::number, Call);

/// Gives the call as the kernel left it.
template <typename Call>
static Result<Call> issue(const RenderNode &node, Call call) {
  CORAL_TRY(node.call(Call::name, requestOf<Call>, call));
  return call;
}

namespace {

class NouveauConnection final : public Connection {
public:
  explicit NouveauConnection(std::unique_ptr<RenderNode> node)
      : node(std::move(node)) {}

  /// Gives the class of the copy engine.
  Result<uint32_t> start(uint32_t computeClass);

  System &system() const override { return node->system(); }
  Result<Memory> allocate(uint64_t bytes, Place place) override;
  Status push(uint64_t address, uint32_t words) override;
  Status checkAlive(System::Duration waited) override;
  void stop() override { objects.run(); }

private:
  Result<uint32_t> makeEngines(uint32_t computeClass);
  Status bind(const BindOperation &operation) const {
    CORAL_TRY(issue(*node, Bind{.count = 1, .operations = &operation}));
    return {};
  }
  Status execute(Execute call) const;

  std::unique_ptr<RenderNode> node;
  RangeAllocator addresses{firstAddress, kernelAddress - firstAddress};
  Cleanup objects;
  uint32_t channel = 0;
  /// Signalled when the last push has ended, well or badly.
  uint32_t syncObject = 0;
};

} // namespace

Result<uint32_t> NouveauConnection::makeEngines(uint32_t computeClass) {
  Result<ListClasses> list =
      issue(*node,
            ListClasses{{.type = ObjectCall::listClasses, .channel = channel}});
  CORAL_TRY(list);
  bool computes = false;
  uint32_t copyClass = 0;
  for (auto [id, versions] : list->classes) {
    computes |= id == computeClass;
    if ((id & 0xff) == 0xb5)
      copyClass = std::max(copyClass, id);
  }
  if (!computes || !copyClass)
    return deviceFailure(concat(
        "nouveau offers no ", computes ? "copy" : "compute",
        " engine on this card; install NVIDIA's firmware, and see 'dmesg'"));
  for (uint32_t id : {computeClass, copyClass})
    CORAL_TRY(issue(*node, MakeObject{.call = {.type = ObjectCall::makeObject,
                                               .channel = channel},
                                      .token = id,
                                      .object = id,
                                      .handle = id,
                                      .classId = id}));
  return copyClass;
}

Result<uint32_t> NouveauConnection::start(uint32_t computeClass) {
  // This must come before any channel or buffer.
  CORAL_TRY(issue(*node, InitAddresses{kernelAddress, kernelAddress}));
  Result<uint32_t> sync = node->createSyncObject(objects);
  CORAL_TRY(sync);
  syncObject = *sync;
  Result<AllocateChannel> made = issue(*node, AllocateChannel{});
  CORAL_TRY(made);
  channel = made->channel;
  // If this fails, the channel goes with the node.
  objects.add([this] { (void)issue(*node, FreeChannel{channel}); });
  return makeEngines(computeClass);
}

static uint32_t domainOf(Place place) {
  using B = NewBuffer;
  switch (place) {
  case Place::Video:
    return B::onCard;
  case Place::VideoMapped:
    // The host's window onto the card can be as small as 256 MiB.
    return B::onCard | B::onHost | B::mappable;
  default:
    return B::onHost | B::mappable;
  }
}

Result<Memory> NouveauConnection::allocate(uint64_t bytes, Place place) {
  Result<Memory> memory = takeAddresses(addresses, bytes);
  CORAL_TRY(memory);
  Result<NewBuffer> buffer = issue(
      *node, NewBuffer{.domain = domainOf(place) | NewBuffer::notShared,
                       .bytes = memory->bytes,
                       .alignment = place == Place::Video ? 0x10000U : 0});
  CORAL_TRY(buffer);
  memory->handle = buffer->handle;
  node->adoptBuffer(buffer->handle, memory->cleanup);
  if (place != Place::Video) {
    Result<uint8_t *> host =
        node->map(buffer->mapOffset, memory->bytes, memory->cleanup);
    CORAL_TRY(host);
    memory->host = *host;
  }
  BindOperation range{.operation = BindOperation::map,
                      .handle = buffer->handle,
                      .address = memory->address,
                      .bytes = memory->bytes};
  CORAL_TRY(bind(range));
  range.operation = BindOperation::unmap;
  range.handle = 0;
  // If this fails, the next mapping there replaces the old one.
  memory->cleanup.add([this, range] { (void)bind(range); });
  return memory;
}

Status NouveauConnection::execute(Execute call) const {
  call.channel = channel;
  int result = node->tryCall(requestOf<Execute>, &call);
  if (result == -ENODEV)
    return deviceFailure(
        "nouveau took the channel down, after a fault such as an access to an "
        "unmapped address, or after its own limit of 10 s; 'dmesg' says which, "
        "and --device emu finds the instruction at fault");
  if (result < 0)
    return systemFailure(Execute::name, result);
  return {};
}

Status NouveauConnection::push(uint64_t address, uint32_t words) {
  // The fence also drains the host's write-combining buffers.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  Push range{address, 4 * words};
  Sync signal{.handle = syncObject};
  return execute(
      {.pushCount = 1, .signalCount = 1, .signals = &signal, .pushes = &range});
}

Status NouveauConnection::checkAlive(System::Duration waited) {
  // Asking takes system calls, which a short wait is spared.
  if (waited < std::chrono::milliseconds(2))
    return {};
  Result<bool> hasEnded = node->waitForSyncObject(syncObject, {});
  CORAL_TRY(hasEnded);
  // A dead channel signals too, and only a submission tells the difference.
  return *hasEnded ? execute({}) : Status();
}

/// The instruction set of a chip, or zero.
static unsigned instructionSetOf(uint64_t chipset) {
  constexpr std::pair<uint64_t, unsigned> families[] = {
      {0x0e, 30}, {0x0f, 35},  {0x10, 35}, {0x11, 50}, {0x12, 52},
      {0x13, 61}, {0x14, 70},  {0x16, 75}, {0x17, 86}, {0x18, 90},
      {0x19, 89}, {0x1a, 100}, {0x1b, 120}};
  if (chipset == 0x170)
    return 80;
  for (auto [family, sm] : families)
    if (chipset >> 4 == family)
      return sm;
  return 0;
}

static Result<CardDescription> describe(const RenderNode &node) {
  if (auto [major, minor, patch] = node.version(); major != 1 || minor < 4)
    return deviceFailure(concat("nouveau's interface is version ", major, ".",
                                minor,
                                ", and Coral needs 1.4 or a later 1.x, "
                                "which came with Linux 6.6"));
  Result<GetParam> chipset = issue(node, GetParam{GetParam::chipset});
  CORAL_TRY(chipset);
  unsigned sm = instructionSetOf(chipset->value);
  DeviceInfo info = node.info();
  info.name = "NVIDIA chipset " + toHex(chipset->value);
  info.target = sm ? concat("sm_", sm) : "of an unknown generation";
  Result<Engine> engine =
      findEngine(info, "NVIDIA's own driver runs it, as --device cuda");
  CORAL_TRY(engine);

  Result<GetParam> memory = issue(node, GetParam{GetParam::videoBytes});
  CORAL_TRY(memory);
  Result<GetParam> units = issue(node, GetParam{GetParam::graphicsUnits});
  CORAL_TRY(units);
  constexpr uint32_t smsPerTPC = 2;
  uint32_t tpcs = units->value >> 8 & 0xffff;
  info.name = concat("NVIDIA ", engine->generation.name, " (chipset ",
                     toHex(chipset->value), ")");
  info.memoryBytes = memory->value;
  info.computeUnits = tpcs * smsPerTPC;
  info.f64Ratio = f64RatioOfSM(sm);
  return CardDescription{info, *engine, engine->generation.copyClass, tpcs,
                         engine->chip.maxWarps * smsPerTPC};
}

Result<std::vector<DeviceInfo>> enumerateCards(System &system) {
  return drm::enumerateNodes(system, "nouveau",
                             [](const RenderNode &node) -> Result<DeviceInfo> {
                               Result<CardDescription> card = describe(node);
                               CORAL_TRY(card);
                               return card->info;
                             });
}

Result<std::unique_ptr<Device>> openCard(System &system, std::string_view which,
                                         const DeviceOptions &options) {
  Result<std::unique_ptr<RenderNode>> node =
      RenderNode::open(system, "nouveau", which);
  CORAL_TRY(node);
  Result<CardDescription> card = describe(**node);
  CORAL_TRY(card);
  auto connection = std::make_unique<NouveauConnection>(std::move(*node));
  Result<uint32_t> copyClass =
      connection->start(card->engine.generation.computeClass);
  CORAL_TRY(copyClass);
  card->copyClass = *copyClass;
  return makeComputeDevice(*card, std::move(connection), options);
}

} // namespace coral::runtime::nouveau

const coral::runtime::Driver coral::runtime::nouveauDriver{
    "nouveau", DeviceKind::GPU,
    [] { return nouveau::enumerateCards(System::host()); },
    [](std::string_view which, const DeviceOptions &options) {
      return nouveau::openCard(System::host(), which, options);
    }};
