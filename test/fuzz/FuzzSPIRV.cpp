//===- FuzzSPIRV.cpp - Fuzzes the SPIR-V importer -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nearly every change of bytes makes a module that the parser refuses, so most
// mutations here change whole operands and instructions instead.
//
//===----------------------------------------------------------------------===//

#include "FuzzSupport.h"

#include "coral/Import/SPIRV/Import.h"

#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

using Words = std::vector<uint32_t>;
constexpr size_t headerWords = 5, boundWord = 3;

/// The header, and then each instruction. Empty if the lengths do not add up.
static std::vector<Words> split(llvm::ArrayRef<uint32_t> words) {
  std::vector<Words> parts;
  for (size_t size = headerWords; !words.empty();) {
    if (size == 0 || size > words.size())
      return {};
    parts.push_back(words.take_front(size));
    words = words.drop_front(size);
    size = words.empty() ? 0 : words[0] >> 16;
  }
  return parts;
}

static void mutate(std::vector<Words> &parts, std::minstd_rand &random) {
  auto below = [&](size_t limit) { return uint32_t(random() % limit); };
  size_t index = 1 + below(parts.size() - 1);
  Words &inst = parts[index];
  Words &other = parts[1 + below(parts.size() - 1)];
  uint32_t &word = inst[inst.size() > 1 ? 1 + below(inst.size() - 1) : 0];
  switch (below(10)) {
  case 0: // Neighbouring opcodes mostly take similar operands.
    inst[0] += below(17) - 8;
    break;
  case 1:
    inst[0] = other[0];
    break;
  case 2:
    word += below(5) - 2;
    break;
  case 3:
    word = (1u << below(32)) - below(2);
    break;
  case 4:
    inst.resize(inst.size() > 1 && below(2) ? inst.size() - 1 : inst.size() + 1,
                inst.back());
    break;
  case 5:
    std::swap(inst, other);
    return;
  case 6:
    parts.erase(parts.begin() + index);
    return;
  case 7:
    word = other[below(other.size())];
    break;
  default:
    word = below(parts[0][boundWord] | 1);
  }
  inst[0] = inst.size() << 16 | (inst[0] & 0xffff);
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  Words words(size / 4);
  std::copy_n(data, 4 * words.size(),
              reinterpret_cast<uint8_t *>(words.data()));
  std::vector<Words> parts = split(words);
  if (parts.size() < 2 || random() % 16 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  mutate(parts, random);
  words.clear();
  for (const Words &part : parts)
    llvm::append_range(words, part);
  size = std::min(4 * words.size(), maxSize);
  std::copy_n(reinterpret_cast<uint8_t *>(words.data()), size, data);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  coral::fuzzImporter(coral::importSPIRV, {data, size});
  return 0;
}
