//===- NVIDIADevice.cpp - NVIDIA's cards through ioctls alone -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/NVIDIADevice.h"

#include "Core/DeviceIndex.h"
#include "NVCompute/ComputeDevice.h"
#include "NVIDIA/Channel.h"

namespace coral::runtime::nvidia {
namespace {

/// Its parts are in the order in which they are made.
struct RMConnection final : Connection {
  std::unique_ptr<Client> client;
  std::unique_ptr<Card> card;
  std::unique_ptr<AddressSpace> space;
  Channel channel;

  System &system() const override { return client->system(); }
  Result<Memory> allocate(uint64_t bytes, Place place) override {
    return space->allocate(bytes, place);
  }
  Status push(uint64_t address, uint32_t words) override {
    channel.push(address, words);
    return {};
  }
  Status checkAlive(System::Duration) override { return channel.checkAlive(); }
  void stop() override { channel.stop(); }
};

} // namespace

static Result<Engine> findEngine(const Card &card) {
  return findEngine(card.info, "use --device cuda");
}

Result<std::vector<DeviceInfo>> enumerateCards(System &system) {
  Result<std::unique_ptr<Client>> client = Client::open(system);
  CORAL_TRY(client);
  Cleanup nodes;
  Result<std::vector<CardInfo>> listings = (*client)->listCards(nodes);
  CORAL_TRY(listings);
  std::vector<DeviceInfo> devices;
  Failure whyNone;
  for (size_t index = 0; index < listings->size(); ++index) {
    Result<Card> card = Card::open(**client, (*listings)[index], index);
    if (!card)
      whyNone = card.failure();
    else if (Result<Engine> engine = findEngine(*card); !engine)
      whyNone = engine.failure();
    else
      devices.push_back(card->info);
  }
  if (devices.empty())
    return whyNone;
  return devices;
}

static Result<Card> openListedCard(const Client &client,
                                   std::string_view which) {
  Cleanup nodes;
  Result<std::vector<CardInfo>> listings = client.listCards(nodes);
  CORAL_TRY(listings);
  Result<size_t> index = parseDeviceIndex("nvidia", which, listings->size());
  CORAL_TRY(index);
  return Card::open(client, (*listings)[*index], *index);
}

Result<std::unique_ptr<Device>> openCard(System &system, std::string_view which,
                                         const DeviceOptions &options) {
  auto gpu = std::make_unique<RMConnection>();
  Result<std::unique_ptr<Client>> client = Client::open(system);
  CORAL_TRY(client);
  gpu->client = std::move(*client);

  Result<Card> listed = openListedCard(*gpu->client, which);
  CORAL_TRY(listed);
  gpu->card = std::make_unique<Card>(std::move(*listed));
  const Card &card = *gpu->card;
  Result<Engine> engine = findEngine(card);
  CORAL_TRY(engine);

  auto space = AddressSpace::create(*gpu->client, card);
  CORAL_TRY(space);
  gpu->space = std::move(*space);
  CORAL_TRY(
      gpu->channel.open(*gpu->client, card, engine->generation, *gpu->space));
  return makeComputeDevice({card.info, *engine, engine->generation.copyClass,
                            card.tpcs, card.warpsPerTPC},
                           std::move(gpu), options);
}

} // namespace coral::runtime::nvidia

const coral::runtime::Driver coral::runtime::nvidiaDriver{
    "nvidia", DeviceKind::GPU,
    [] { return nvidia::enumerateCards(System::host()); },
    [](std::string_view which, const DeviceOptions &options) {
      return nvidia::openCard(System::host(), which, options);
    }};
