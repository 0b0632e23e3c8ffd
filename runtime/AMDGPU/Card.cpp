//===- Card.cpp - What an AMD card is -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AMDGPU/Card.h"

#include <amdgpu_drm.h>

namespace coral::runtime::amdgpu {
namespace {

/// drm_amdgpu_info_hw_ip, whose last field older headers call padding.
struct EngineInfo {
  uint32_t major, minor;
  uint64_t capabilities;
  uint32_t startAlignment, sizeAlignment;
  uint32_t rings;
  /// A byte each for major, minor and revision.
  uint32_t version;
};
static_assert(offsetof(EngineInfo, rings) ==
              offsetof(drm_amdgpu_info_hw_ip, available_rings));

/// The version of a chip's graphics core is not the number in its target's
/// name. The pairs are those of Linux's kfd_device.c.
constexpr std::pair<uint32_t, std::string_view> targetOfVersion[] = {
    {0x090001, "gfx900"},  {0x090100, "gfx902"},  {0x090201, "gfx904"},
    {0x090202, "gfx902"},  {0x090300, "gfx90c"},  {0x090400, "gfx906"},
    {0x090401, "gfx908"},  {0x090402, "gfx90a"},  {0x090403, "gfx942"},
    {0x090404, "gfx942"},  {0x090500, "gfx950"},  {0x0a0101, "gfx1012"},
    {0x0a0102, "gfx1011"}, {0x0a0103, "gfx1013"}, {0x0a0104, "gfx1013"},
    {0x0a010a, "gfx1010"}, {0x0a0300, "gfx1030"}, {0x0a0301, "gfx1033"},
    {0x0a0302, "gfx1031"}, {0x0a0303, "gfx1035"}, {0x0a0304, "gfx1032"},
    {0x0a0305, "gfx1034"}, {0x0a0306, "gfx1036"}, {0x0a0307, "gfx1036"},
    {0x0b0000, "gfx1100"}, {0x0b0001, "gfx1103"}, {0x0b0002, "gfx1102"},
    {0x0b0003, "gfx1101"}, {0x0b0004, "gfx1103"}, {0x0b0500, "gfx1150"},
    {0x0b0501, "gfx1151"}, {0x0b0502, "gfx1152"}, {0x0b0503, "gfx1153"},
    {0x0c0000, "gfx1200"}, {0x0c0001, "gfx1201"}};

/// The minor versions of the interface that brought EngineInfo::version and
/// the report of faults.
constexpr int leastMinor = 48, minorWithFaults = 55;

} // namespace

Status query(const drm::RenderNode &node, uint32_t what, void *answer,
             uint32_t bytes, uint32_t engine) {
  drm_amdgpu_info call;
  std::memset(&call, 0, sizeof call);
  call.return_pointer = reinterpret_cast<uintptr_t>(answer);
  call.return_size = bytes;
  call.query = what;
  call.query_hw_ip.type = engine;
  return node.call("DRM_AMDGPU_INFO", DRM_IOCTL_AMDGPU_INFO, call);
}

static Result<const binary::AMDChip *> identify(const drm::RenderNode &node) {
  EngineInfo compute{}, copy{};
  CORAL_TRY(query(node, AMDGPU_INFO_HW_IP_INFO, &compute, sizeof compute,
                  AMDGPU_HW_IP_COMPUTE));
  CORAL_TRY(query(node, AMDGPU_INFO_HW_IP_INFO, &copy, sizeof copy,
                  AMDGPU_HW_IP_DMA));
  if (!(compute.rings & copy.rings & 1))
    return deviceFailure("amdgpu offers no compute ring or no copy ring on "
                         "this card; see 'dmesg'");
  for (auto [version, target] : targetOfVersion)
    if (version == compute.version)
      return binary::AMDChip::find(target);
  // Chips before gfx9 have only the coarser version.
  std::string version =
      compute.version
          ? concat(compute.version >> 16, ".", compute.version >> 8 & 0xff, ".",
                   compute.version & 0xff)
          : concat(compute.major, ".", compute.minor);
  return deviceFailure(concat("its graphics core has version ", version,
                              ", and Coral knows those from 9.0 to 12.0"));
}

static uint32_t f64RatioOf(const binary::AMDChip &chip) {
  if (chip.hasFastF64)
    return 2;
  return chip.generation < 11 ? 16 : 32;
}

Result<Card> describeCard(const drm::RenderNode &node) {
  auto [major, minor, patch] = node.version();
  if (major != 3 || minor < leastMinor)
    return deviceFailure(concat("amdgpu's interface is version ", major, ".",
                                minor, ", and Coral needs 3.", leastMinor,
                                " or a later 3.x, as in Linux 6.1"));
  Result<const binary::AMDChip *> chip = identify(node);
  CORAL_TRY(chip);
  drm_amdgpu_info_device device{};
  CORAL_TRY(query(node, AMDGPU_INFO_DEV_INFO, &device, sizeof device));
  drm_amdgpu_info_vram_gtt memory{};
  CORAL_TRY(query(node, AMDGPU_INFO_VRAM_GTT, &memory, sizeof memory));
  if (!device.num_shader_engines || !device.gpu_counter_freq ||
      device.virtual_address_max < device.virtual_address_offset + (1ULL << 32))
    return deviceFailure("amdgpu describes this card as having no shader "
                         "engine, no clock or no addresses");

  Card card{node.info(),
            *chip,
            device.num_shader_engines,
            device.gpu_counter_freq,
            device.virtual_address_offset,
            device.virtual_address_max,
            minor >= minorWithFaults};
  DeviceInfo &info = card.info;
  info.target = card.chip->name;
  info.name =
      concat("AMD ", info.target, " (device ", toHex(device.device_id), ")");
  info.memoryBytes =
      device.ids_flags & AMDGPU_IDS_FLAGS_FUSION ? 0 : memory.vram_size;
  info.computeUnits = device.cu_active_number;
  info.f64Ratio = f64RatioOf(*card.chip);

  // A ring feeds one die, which takes only its share of a launch's workgroups.
  if (card.hasDies() &&
      node.system().readText(concat("/sys/bus/pci/devices/", info.pciAddress,
                                    "/current_compute_partition")) != "CPX\n")
    return deviceFailure(concat("this ", info.target,
                                " runs launches across several dies, which "
                                "needs ROCm's queues; load Coral's code "
                                "objects with HIP, or use partition mode CPX"));
  return card;
}

} // namespace coral::runtime::amdgpu
