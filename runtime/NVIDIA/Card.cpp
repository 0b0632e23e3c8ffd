//===- Card.cpp - One GPU's objects and properties ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/Card.h"

#include "Core/F64Ratio.h"
#include "Core/Topology.h"
#include "coral/Support/Text.h"

#include <cstdio>
#include <cstring>

namespace coral::runtime::nvidia {

static Status allocateObjects(const Client &client, Card &card) {
  CORAL_TRY(client.openCard(card.listing, card.cleanup));
  IdInfoControl id{.gpuId = card.listing.gpuId};
  CORAL_TRY(client.control(client.handle(), id));

  DeviceParams deviceParams{id.deviceInstance, client.handle()};
  Result<Handle> device = client.allocate(client.handle(), deviceClass,
                                          &deviceParams, card.cleanup);
  CORAL_TRY(device);
  card.device = *device;

  SubdeviceParams subdeviceParams{};
  Result<Handle> subdevice =
      client.allocate(card.device, subdeviceClass, &subdeviceParams);
  CORAL_TRY(subdevice);
  card.subdevice = *subdevice;
  return {};
}

/// The resource manager counts revisions of the multiprocessor, of which
/// several can share an instruction set. An A100 is 8.2, and an RTX 5090 10.4.
static unsigned instructionSetOf(uint32_t version) {
  unsigned major = version >> 8, minor = version & 0xff;
  switch (major) {
  case 7:
    return minor < 3 ? 70 : 75;
  case 8:
    return minor < 6 ? 80 : minor < 9 ? 86 : 89;
  case 10:
    return minor < 4 ? 100 : 120;
  case 12:
    return 120;
  default:
    return 10 * major + minor;
  }
}

static Status queryChip(const Client &client, Card &card) {
  UUIDControl uuid{};
  CORAL_TRY(client.control(card.subdevice, uuid));
  card.uuid = uuid.uuid;

  using Info = GraphicsInfoControl;
  InfoItem items[] = {{Info::smVersion},  {Info::warpsPerSM},
                      {Info::smsPerTPC},  {Info::gpcs},
                      {Info::tpcsPerGPC}, {Info::enabledTPCs}};
  Info query{.count = std::size(items), .items = items};
  CORAL_TRY(client.control(card.subdevice, query));
  auto [version, warpsPerSM, smsPerTPC, gpcs, tpcsPerGPC, enabledTPCs] = items;
  unsigned sm = instructionSetOf(version.value);
  card.info.target = concat("sm_", sm);
  card.info.f64Ratio = f64RatioOfSM(sm);
  card.info.computeUnits = enabledTPCs.value * smsPerTPC.value;
  card.warpsPerTPC = warpsPerSM.value * smsPerTPC.value;
  card.tpcs = gpcs.value * tpcsPerGPC.value;
  return {};
}

/// Only people read these, so a driver that withholds them is no obstacle.
static void queryLabels(const Client &client, Card &card) {
  NameControl name{};
  if (client.control(card.subdevice, name, client.branch().nameBytes))
    card.info.name.assign(name.name, strnlen(name.name, sizeof name.name));
  else
    card.info.name = "NVIDIA GPU";

  MemoryInfoControl memory{1, {{MemoryInfoControl::ramKiB}}};
  if (client.control(card.subdevice, memory, client.branch().memoryInfoBytes))
    card.info.memoryBytes = uint64_t(memory.items[0].value) * 1024;

  const CardInfo &pci = card.listing;
  char address[32];
  std::snprintf(address, sizeof address, "%04x:%02x:%02x.%x", pci.pciDomain,
                pci.pciBus, pci.pciSlot, pci.pciFunction);
  card.info.pciAddress = address;
  describeTopology(client.system(), card.info);
}

Result<Card> Card::open(const Client &client, const CardInfo &listing,
                        size_t index) {
  Card card{listing, {concat("nvidia:", index)}};
  CORAL_TRY(allocateObjects(client, card));
  CORAL_TRY(queryChip(client, card));
  queryLabels(client, card);
  return card;
}

} // namespace coral::runtime::nvidia
