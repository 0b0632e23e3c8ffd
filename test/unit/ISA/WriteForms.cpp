//===- WriteForms.cpp - Writes a cubin with every form --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forms.h"
#include "coral/Binary/Cubin.h"
#include "coral/ISA/Encoding.h"

#include <fstream>
#include <iostream>

using namespace coral;

static Result<std::vector<uint8_t>> buildCubin(unsigned perRow) {
  Result<std::vector<uint8_t>> code = isa::encode(isa::sampleForms(perRow));
  CORAL_TRY(code);
  binary::KernelInfo info{.name = "forms", .symbol = "forms", .registers = 255};
  return binary::writeCubin({.kernels = {{info, std::move(*code)}}});
}

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: coral-write-forms SAMPLES-PER-FORM OUT.cubin\n";
    return 2;
  }
  Result<std::vector<uint8_t>> cubin = buildCubin(std::atoi(argv[1]));
  if (!cubin) {
    std::cerr << cubin.failure().message << '\n';
    return 1;
  }
  std::ofstream out(argv[2], std::ios::binary);
  out.write(reinterpret_cast<const char *>(cubin->data()), cubin->size());
  return !out.flush();
}
