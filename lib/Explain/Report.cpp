//===- Report.cpp - What `coral explain` has found out --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Explain/Report.h"
#include "coral/Support/Text.h"

#include "llvm/Support/JSON.h"

namespace coral::explain {

std::array<KernelReport::Mix, numKinds> KernelReport::mixByKind() const {
  std::array<Mix, numKinds> mixes;
  for (const ListedInstruction &instruction : instructions) {
    Mix &mix = mixes[unsigned(instruction.kind)];
    ++mix.instructions;
    mix.executions += instruction.executions;
    mix.cycles += instruction.cycles;
  }
  return mixes;
}

KernelReport::Mix KernelReport::mix() const {
  Mix total;
  for (const Mix &part : mixByKind()) {
    total.instructions += part.instructions;
    total.executions += part.executions;
    total.cycles += part.cycles;
  }
  return total;
}

KernelReport::Traffic KernelReport::traffic(Kind space) const {
  Traffic total;
  for (const Access &access : accesses)
    if (access.space == space && access.hasCost()) {
      total.requests += access.requests;
      total.actual += access.requests * access.actual;
      total.ideal += access.requests * access.ideal;
    }
  return total;
}

std::string_view Report::textAt(Place place) const {
  const std::vector<std::string> &lines = files[place.file].lines;
  if (!place.line || place.line > lines.size())
    return {};
  return lines[place.line - 1];
}

std::string Report::describe(Place place) const {
  const std::string &name = files[place.file].name;
  return place.line ? concat(name, ":", place.line) : name;
}

std::string_view getName(Severity severity) {
  return std::array{"note", "warning", "error"}[unsigned(severity)];
}

std::string_view getName(Category category) {
  return std::array{"performance", "correctness"}[unsigned(category)];
}

std::string_view getName(Kind kind) {
  constexpr std::array<std::string_view, numKinds> names = {
      "integer", "float", "f64",      "special", "move",    "uniform", "global",
      "shared",  "local", "constant", "warp",    "barrier", "control"};
  return names[unsigned(kind)];
}

std::string_view getName(AccessKind kind) {
  return std::array{"load", "store", "atomic"}[unsigned(kind)];
}

std::string_view getName(Occupancy::Limit limit) {
  return std::array{"warps", "registers", "shared memory",
                    "workgroups"}[unsigned(limit)];
}

std::string makePrintable(std::string_view bytes) {
  constexpr size_t tabWidth = 4;
  std::string valid = llvm::json::isUTF8(bytes) ? std::string(bytes)
                                                : llvm::json::fixUTF8(bytes);
  std::string text;
  for (size_t i = 0; i < valid.size(); ++i) {
    uint8_t byte = valid[i];
    // U+0080 to U+009F are commands to a terminal too.
    bool isHighControl = byte == 0xc2 && uint8_t(valid[i + 1]) < 0xa0;
    if (byte == '\t')
      text.append(tabWidth - text.size() % tabWidth, ' ');
    else if (byte < ' ' || byte == 0x7f || isHighControl)
      text += "\uFFFD";
    else
      text += char(byte);
    i += isHighControl;
  }
  return text;
}

} // namespace coral::explain
