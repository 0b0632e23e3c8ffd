//===- WriteForms.cpp - Writes a cubin with every form --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forms.h"
#include "coral/Binary/Cubin.h"
#include "coral/ISA/Encoding.h"

#include <fstream>
#include <iostream>

using namespace coral;

static Result<std::vector<uint8_t>> buildCubin(const isa::Chip &chip,
                                               unsigned perRow) {
  Result<std::vector<uint8_t>> code =
      isa::encode(chip, isa::sampleForms(chip, perRow));
  CORAL_TRY(code);
  binary::KernelInfo info{.name = "forms", .symbol = "forms", .registers = 255};
  return binary::writeCubin(
      {.sm = chip.sm, .kernels = {{info, std::move(*code)}}});
}

int main(int argc, char **argv) {
  const isa::Chip *chip = argc == 4 ? isa::findChip(argv[1]) : nullptr;
  if (!chip) {
    std::cerr << "usage: coral-write-forms CHIP SAMPLES-PER-FORM OUT.cubin\n";
    return 2;
  }
  Result<std::vector<uint8_t>> cubin = buildCubin(*chip, std::atoi(argv[2]));
  if (!cubin) {
    std::cerr << cubin.failure().message << '\n';
    return 1;
  }
  std::ofstream out(argv[3], std::ios::binary);
  out.write(reinterpret_cast<const char *>(cubin->data()), cubin->size());
  return !out.flush();
}
