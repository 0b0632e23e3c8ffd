//===- CountDistances.cpp - Measures the stalls in ptxas's code -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For utils/mine_latencies.py. It follows the fall-through paths of the cubins
// that it is given, and prints a histogram. A line is one of these:
//
//   pair TABLE ROW COLUMN FIRST SECOND CYCLES COUNT
//   stall OPCODE CYCLES COUNT
//   scoreboard OPCODE COUNT
//   unknown CODE COUNT
//
// TABLE, ROW and COLUMN number a cell of the chip's LatencyTables. The third
// counts scoreboards on instructions whose latency the tables take as fixed.

#include "Emulator/Program.h"
#include "LatencyTables.h"
#include "coral/ISA/Encoding.h"
#include "coral/Support/File.h"

#include <deque>
#include <iostream>

using namespace coral;
using emu::Op;
using emu::Use;
using isa::Opcode;

namespace {

class Counter {
public:
  explicit Counter(const isa::Chip &chip)
      : chip(chip), tables(chip.timing.getTables()) {}

  void scan(binary::Bytes code);
  void print() const;

private:
  struct Recent {
    Op op;
    unsigned time;
    /// A wait on one of its scoreboards has passed.
    bool isAwaited = false;
  };
  using Pair =
      std::tuple<isa::Distance, isa::Pipe, isa::Pipe, Opcode, Opcode, unsigned>;

  void measure(const Recent &earlier, const Op &later, unsigned cycles);
  void forgetOverwritten(const Op &op);

  const isa::Chip &chip;
  const isa::LatencyTables &tables;
  std::deque<Recent> recent;
  std::map<Pair, uint64_t> pairs;
  std::map<std::pair<Opcode, unsigned>, uint64_t> stalls;
  std::map<Opcode, uint64_t> scoreboards;
  std::map<unsigned, uint64_t> unknown;
};

} // namespace

void Counter::measure(const Recent &earlier, const Op &later, unsigned cycles) {
  const Op &first = earlier.op;
  auto count = [&](const emu::Uses &before, const emu::Uses &after, auto find) {
    for (const Use &one : before.list)
      for (const Use &other : after.list) {
        // Scoreboards, not stalls, cover these.
        if (!one.isSameAs(other) ||
            (!first.hasFixedLatency &&
             (&before == &first.writes || earlier.isAwaited ||
              one.access.kind == isa::OperandKind::Reg)))
          continue;
        isa::Cell cell = (tables.*find)(one.access, other.access);
        ++pairs[{cell.table, cell.row, cell.column, first.getOpcode(),
                 later.getOpcode(), cycles + cell.gain}];
      }
  };
  count(first.writes, later.reads, &isa::LatencyTables::findReadAfterWrite);
  count(first.writes, later.writes, &isa::LatencyTables::findWriteAfterWrite);
  count(first.reads, later.writes, &isa::LatencyTables::findWriteAfterRead);
}

void Counter::forgetOverwritten(const Op &op) {
  for (Recent &entry : recent)
    for (const Use &write : op.writes.list)
      std::erase_if(entry.op.writes.list,
                    [&](const Use &use) { return use.isSameAs(write); });
}

void Counter::scan(binary::Bytes code) {
  constexpr unsigned horizon = 16;
  unsigned now = 0;
  recent.clear();
  for (size_t at = 0; at + isa::instructionBytes <= code.size();
       at += isa::instructionBytes) {
    isa::Word word = isa::Word::load(code, at);
    std::optional<isa::Instruction> instruction = isa::decode(chip, word, at);
    if (!instruction) {
      ++unknown[word.low & 0xfff];
      recent.clear();
      continue;
    }
    Op op = emu::analyze(chip, *instruction, at);
    const isa::Control &control = instruction->control;
    ++stalls[{op.getOpcode(), control.stall}];
    if (!op.hasVariableLatency &&
        (control.writeScoreboard != isa::Control::noScoreboard ||
         control.readScoreboard != isa::Control::noScoreboard))
      ++scoreboards[op.getOpcode()];
    for (Recent &entry : recent) {
      const isa::Control &sets = entry.op.getControl();
      entry.isAwaited |=
          (1U << sets.writeScoreboard | 1U << sets.readScoreboard) &
          control.waitMask;
      measure(entry, op, now - entry.time);
    }
    forgetOverwritten(op);
    // ptxas may know that two guards exclude each other.
    bool isSure = instruction->guard.isTrue();
    if (!control.stall || (isSure && op.properties->isBranch))
      recent.clear();
    else if (isSure)
      recent.push_back({std::move(op), now});
    now += control.stall;
    while (!recent.empty() && now - recent.front().time >= horizon)
      recent.pop_front();
  }
}

void Counter::print() const {
  for (auto &[pair, count] : pairs) {
    auto [table, row, column, first, second, cycles] = pair;
    std::cout << "pair " << unsigned(table) << ' ' << unsigned(row) << ' '
              << unsigned(column) << ' ' << isa::getName(first) << ' '
              << isa::getName(second) << ' ' << cycles << ' ' << count << '\n';
  }
  for (auto &[stall, count] : stalls)
    std::cout << "stall " << isa::getName(stall.first) << ' ' << stall.second
              << ' ' << count << '\n';
  for (auto [opcode, count] : scoreboards)
    std::cout << "scoreboard " << isa::getName(opcode) << ' ' << count << '\n';
  for (auto [code, count] : unknown)
    std::cout << "unknown " << emu::toHex(code) << ' ' << count << '\n';
}

static Status scanFile(Counter &counter, const std::string &path) {
  auto bytes = readWholeFile(path);
  CORAL_TRY(bytes);
  Result<binary::ElfFile> file =
      binary::ElfFile::parse({bytes->data(), bytes->size()});
  CORAL_TRY(file);
  for (const binary::ElfSection &section : file->sections)
    if (section.name.starts_with(".text."))
      counter.scan(section.data);
  return {};
}

int main(int argc, char **argv) {
  const isa::Chip *chip = argc > 2 ? isa::findChip(argv[1]) : nullptr;
  if (!chip) {
    std::cerr << "usage: coral-count-distances CHIP CUBIN...\n";
    return 2;
  }
  Counter counter(*chip);
  for (const char *path : std::span(argv + 2, argv + argc))
    if (Status status = scanFile(counter, path); !status) {
      std::cerr << path << ": " << status.failure().message << '\n';
      return 1;
    }
  counter.print();
}
