//===- ListCubin.cpp - SASS, and what the emulator saw of it --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Listing.h"
#include "coral/Binary/Cubin.h"
#include "coral/ISA/Chip.h"
#include "coral/ISA/Encoding.h"
#include "coral/ISA/Syntax.h"
#include "coral/Support/Text.h"

#include "llvm/Support/Endian.h"

using namespace llvm;

namespace coral::explain {

using isa::Opcode;
using isa::OperandKind;

static Kind getKind(isa::MemorySpace space) {
  return space == isa::MemorySpace::Shared     ? Kind::Shared
         : space == isa::MemorySpace::Local    ? Kind::Local
         : space == isa::MemorySpace::Constant ? Kind::Constant
                                               : Kind::Global;
}

static Kind classify(const isa::Instruction &instruction) {
  const isa::Properties &properties = isa::getProperties(instruction.opcode);
  StringRef name = properties.name;
  if (properties.space != isa::MemorySpace::None)
    return getKind(properties.space);
  if (name == "ULDC")
    return Kind::Constant;
  if (properties.isFence || name == "B2R")
    return Kind::Barrier;
  if (properties.pipe == isa::Pipe::Branch ||
      properties.pipe == isa::Pipe::None)
    return Kind::Control;
  if (name.starts_with("MOV") || name.ends_with("S2R") || name == "S2UR" ||
      name == "R2UR" || (name == "IMAD" && instruction.operands[1].isZero()))
    return Kind::Move;
  if (properties.isConvergent)
    return Kind::Warp;
  if (properties.isUniform)
    return Kind::Uniform;
  if (properties.pipe == isa::Pipe::Slow || name == "I2FP" || name == "F2FP")
    return Kind::Special;
  return name.starts_with("D")                            ? Kind::F64
         : name.starts_with("F") || name.starts_with("H") ? Kind::Float
                                                          : Kind::Integer;
}

static void addRegisters(const isa::Instruction &instruction,
                         Operation &operation) {
  static_assert(unsigned(OperandKind::UPred) + 1 == Register::mostClasses);
  auto add = [&](isa::Operand operand, unsigned width, bool isResult) {
    if (operand.isAllocated())
      for (unsigned part = 0; part < width; ++part)
        (isResult ? operation.writes : operation.reads)
            .push_back({uint8_t(operand.kind), uint8_t(operand.value + part)});
  };
  add(instruction.guard, 1, false);
  for (unsigned i = 0; i < instruction.operands.size(); ++i)
    add(instruction.operands[i],
        isa::getWidth(instruction.opcode, instruction.modifiers, i),
        i < isa::getNumResults(instruction.opcode));
}

static Operation describe(const isa::Chip &chip,
                          const isa::Instruction &instruction, size_t count) {
  Opcode opcode = instruction.opcode;
  const isa::Properties &properties = isa::getProperties(opcode);
  Operation operation;
  operation.text = isa::print(chip, instruction);
  operation.kind = classify(instruction);
  operation.opcode = opcode;
  operation.interval = std::max(chip.timing.issueInterval(opcode), 1U);
  operation.isGuarded = !instruction.guard.isTrue();
  operation.isCall = opcode == Opcode::CALL;
  addRegisters(instruction, operation);
  if (properties.space != isa::MemorySpace::None)
    operation.access = !properties.writes ? AccessKind::Load
                       : properties.reads ? AccessKind::Atomic
                                          : AccessKind::Store;
  if (StringRef(properties.name).starts_with("BRA") || opcode == Opcode::CALL)
    if (size_t target =
            (instruction.operands.end() - 1)->value / isa::instructionBytes;
        target < count)
      operation.target = target;
  if (is_contained({Opcode::BRA, Opcode::BRX, Opcode::EXIT, Opcode::RET},
                   opcode))
    operation.fallsThrough =
        operation.isGuarded || !instruction.operands[0].isTrue();
  return operation;
}

static Listing listKernel(const isa::Chip &chip,
                          const binary::CubinKernel &kernel,
                          const LineMap &lines) {
  Listing listing{kernel.info,
                  {"general", "uniform", "predicate", "uniform predicate"}};
  listing.demand = {.registers = kernel.info.registers,
                    .sharedBytes = kernel.info.sharedBytes,
                    .barriers = kernel.barriers};
  std::vector<Operation> &code = listing.code;
  size_t count = kernel.code.size() / isa::instructionBytes;
  for (uint32_t address = 0; code.size() < count;
       address += isa::instructionBytes) {
    std::optional<isa::Instruction> instruction =
        isa::decode(chip, isa::Word::load(kernel.code, address), address);
    Operation &operation = code.emplace_back(
        instruction ? describe(chip, *instruction, count) : Operation());
    if (!instruction)
      operation.text = "(unknown)";
    operation.address = address;
    operation.place = findPlace(lines, address);
  }
  // The code ends in a branch to itself, and padding.
  while (!code.empty() &&
         (code.back().opcode == Opcode::NOP ||
          (code.back().target == code.size() - 1 && !code.back().fallsThrough)))
    code.pop_back();

  size_t firstSubroutine = code.size();
  for (Operation &operation : code) {
    if (operation.target >= code.size())
      operation.target.reset();
    if (operation.isCall && operation.target)
      firstSubroutine =
          std::min(firstSubroutine, *std::exchange(operation.target, {}));
  }
  for (Operation &operation : drop_begin(code, firstSubroutine))
    operation.isInSubroutine = true;
  return listing;
}

/// A relocation ties each sequence to its kernel.
static StringMap<LineMap> readKernelLines(const binary::ElfFile &file,
                                          Sources &sources) {
  std::vector<LineMap> sequences = readLineTable(file, sources);
  if (sequences.empty())
    return {};
  auto relocations = file.getRelocations(*file.findSection(".debug_line"));
  if (!relocations || relocations->size() != sequences.size())
    return {};
  std::ranges::sort(*relocations, {}, &binary::ElfRelocation::offset);
  StringMap<LineMap> lines;
  for (auto [relocation, sequence] : zip(*relocations, sequences))
    lines[file.symbols[relocation.symbol].name] = std::move(sequence);
  return lines;
}

Result<std::vector<Listing>> listCubin(binary::Bytes bytes, Sources &sources) {
  Result<binary::Cubin> cubin = binary::readCubin(bytes);
  CORAL_TRY(cubin);
  Result<binary::ElfFile> file = binary::ElfFile::parse(bytes);
  CORAL_TRY(file);
  const isa::Chip *chip = isa::findChip(cubin->sm);
  if (!chip)
    return inputFailure(concat("Coral has no model of sm_", cubin->sm));
  StringMap<LineMap> lines = readKernelLines(*file, sources);
  std::vector<Listing> listings;
  for (const binary::CubinKernel &kernel : cubin->kernels)
    listings.push_back(listKernel(*chip, kernel, lines[kernel.info.symbol]));
  return listings;
}

static unsigned countFlops(Opcode opcode) {
  using enum Opcode;
  if (is_contained({FADD, FMUL, MUFU, DADD, DMUL, HADD2, HMUL2}, opcode))
    return 1;
  return is_contained({FFMA, DFMA, HFMA2}, opcode) ? 2 : 0;
}

static std::string nameBuffer(const binary::KernelInfo &info,
                              ArrayRef<uint8_t> params, uint64_t address) {
  for (const binary::Param &param : info.params) {
    if (param.bytes != sizeof address ||
        param.offset + param.bytes > params.size() ||
        support::endian::read64le(&params[param.offset]) != address)
      continue;
    for (const binary::Binding &binding : info.bindings)
      if (binding.group == param.group && binding.binding == param.binding)
        return makePrintable(binding.name);
    return concat("parameter ", param.binding);
  }
  return "";
}

Behaviour applyMeasurement(Listing &listing, const Measurement &measurement,
                           unsigned invocations) {
  const emu::Profile &profile = measurement.profile;
  double warps = profile.warps,
         lanes = warps / divideCeil(invocations, isa::warpSize) * invocations;
  Behaviour result;
  result.bytes = double(profile.distinctSectors * isa::sectorBytes) / lanes;
  AccessTable table;
  std::map<Place, emu::InstructionCounts> forks;
  for (auto [operation, counts] : zip(listing.code, profile.instructions)) {
    operation.executions = double(counts.issues) / warps;
    if (operation.opcode)
      (operation.kind == Kind::F64 ? result.flopsF64 : result.flopsF32) +=
          double(countFlops(*operation.opcode) * counts.activeLanes) / lanes;
    if (counts.splits &&
        (operation.target || operation.opcode == Opcode::EXIT)) {
      forks[operation.place].issues += counts.issues;
      forks[operation.place].splits += counts.splits;
    }
    if (!counts.requests || !operation.access)
      continue;
    double requests = counts.requests;
    operation.kind = getKind(counts.space);
    table.add({operation.place, operation.kind, *operation.access, counts.bytes,
               operation.kind == Kind::Global
                   ? nameBuffer(listing.info, measurement.params,
                                counts.bufferAddress)
                   : "",
               requests / warps, double(counts.cost.actual) / requests,
               double(counts.cost.ideal) / requests},
              requests);
  }
  result.accesses = table.take();
  for (auto &[place, counts] : forks)
    result.branches.push_back({place, double(counts.issues) / warps,
                               double(counts.splits) / double(counts.issues)});
  return result;
}

} // namespace coral::explain
