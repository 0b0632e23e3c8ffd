//===- ListNative.cpp - The code of LLVM's back ends, read back -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Listing.h"
#include "coral/Binary/CodeObject.h"
#include "coral/Binary/HostABI.h"
#include "coral/Binary/Note.h"
#include "coral/Support/Bytes.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace coral::explain {
namespace {

bool startsWithAny(StringRef name, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef one) { return name.starts_with(one); });
}

bool containsAny(StringRef name, std::initializer_list<StringRef> parts) {
  return any_of(parts, [&](StringRef one) { return name.contains(one); });
}

Kind classifyAMD(StringRef name) {
  if (containsAny(name, {"permute", "permlane", "swizzle", "readlane",
                         "readfirstlane", "_dpp"}))
    return Kind::Warp;
  if (startsWithAny(name, {"s_barrier", "buffer_gl", "buffer_wb", "buffer_inv",
                           "global_inv", "global_wb"}))
    return Kind::Barrier;
  if (name.starts_with("ds_"))
    return Kind::Shared;
  if (startsWithAny(name, {"global_", "flat_"}))
    return Kind::Global;
  // Coral's code uses buffer instructions only for scratch memory.
  if (startsWithAny(name, {"scratch_", "buffer_"}))
    return Kind::Local;
  if (startsWithAny(name, {"s_load", "s_buffer_load"}))
    return Kind::Constant;
  if (containsAny(name, {"branch", "saveexec", "pc_b64", "s_endpgm", "s_wait",
                         "s_nop", "s_delay", "s_clause", "s_sendmsg"}))
    return Kind::Control;
  if (name.starts_with("s_"))
    return Kind::Uniform;
  if (containsAny(name, {"_mov_", "accvgpr"}))
    return Kind::Move;
  if (name.contains("f64"))
    return Kind::F64;
  if (startsWithAny(name, {"v_cvt", "v_rcp", "v_rsq", "v_sqrt", "v_exp",
                           "v_log", "v_sin", "v_cos"}))
    return Kind::Special;
  return containsAny(name, {"f32", "f16"}) ? Kind::Float : Kind::Integer;
}

Kind classifyX86(StringRef text, const MCInstrDesc &description) {
  StringRef name = text.split(' ').first;
  if (description.isBranch() || description.isCall() ||
      description.isReturn() || name.contains("nop"))
    return Kind::Control;
  if (name == "lock" || name.ends_with("fence"))
    return Kind::Barrier;
  bool moves = containsAny(name, {"mov", "broadcast", "gather", "scatter",
                                  "push", "pop", "insr", "insert", "extr"});
  if (moves && (description.mayLoad() || description.mayStore()))
    return text.contains("rip") ? Kind::Constant
           : text.contains("rsp") || startsWithAny(name, {"push", "pop"})
               ? Kind::Local
               : Kind::Global;
  if (moves || containsAny(name, {"perm", "shuf", "unpck", "blend"}))
    return Kind::Move;
  if (containsAny(name, {"cvt", "div", "sqrt", "rcp"}))
    return Kind::Special;
  if (startsWithAny(name, {"p", "vp", "k"}))
    return Kind::Integer;
  if (name.ends_with("pd") || name.ends_with("sd"))
    return Kind::F64;
  return name.ends_with("ps") || name.ends_with("ss") ? Kind::Float
                                                      : Kind::Integer;
}

class Decoder {
public:
  /// `chip` is null for the host.
  Decoder(const binary::AMDChip *chip, unsigned waveSize, double f64Interval);

  /// Appends a function's instructions.
  void decode(binary::Bytes bytes, uint64_t address, const LineMap &lines,
              std::vector<Operation> &code);

private:
  Operation describe(const MCInst &inst, uint64_t address);
  void addRegisters(const MCInst &inst, Operation &operation);

  bool isAMD;
  double f64Interval;
  Triple triple;
  std::unique_ptr<MCRegisterInfo> registers;
  std::unique_ptr<MCAsmInfo> syntax;
  std::unique_ptr<MCSubtargetInfo> subtarget;
  std::unique_ptr<MCInstrInfo> opcodes;
  std::unique_ptr<MCContext> context;
  std::unique_ptr<MCDisassembler> disassembler;
  std::unique_ptr<MCInstPrinter> printer;
  std::unique_ptr<MCInstrAnalysis> analysis;
};

Decoder::Decoder(const binary::AMDChip *chip, unsigned waveSize,
                 double f64Interval)
    : isAMD(chip), f64Interval(f64Interval),
      triple(chip ? "amdgcn-amd-amdhsa" : "x86_64-unknown-linux-gnu") {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
  });
  std::string error;
  const Target &target = *TargetRegistry::lookupTarget(triple, error);
  registers.reset(target.createMCRegInfo(triple));
  syntax.reset(target.createMCAsmInfo(*registers, triple, MCTargetOptions()));
  subtarget.reset(target.createMCSubtargetInfo(
      triple, chip ? chip->name : "x86-64",
      chip ? "+wavefrontsize" + utostr(waveSize) : ""));
  opcodes.reset(target.createMCInstrInfo());
  context = std::make_unique<MCContext>(triple, syntax.get(), registers.get(),
                                        subtarget.get());
  disassembler.reset(target.createMCDisassembler(*subtarget, *context));
  // Intel's syntax is the host's second.
  printer.reset(target.createMCInstPrinter(triple, !isAMD, *syntax, *opcodes,
                                           *registers));
  printer->setPrintBranchImmAsAddress(!isAMD);
  analysis.reset(target.createMCInstrAnalysis(opcodes.get()));
}

void Decoder::addRegisters(const MCInst &inst, Operation &operation) {
  static constexpr StringRef prefixes[] = {"VGPR", "SGPR", "AGPR"};
  unsigned results = opcodes->get(inst.getOpcode()).getNumDefs();
  for (auto [position, operand] : enumerate(inst)) {
    if (!operand.isReg() || !operand.getReg())
      continue;
    for (MCRegister part : registers->subregs_inclusive(operand.getReg()))
      for (auto [regClass, prefix] : enumerate(prefixes)) {
        StringRef name = registers->getName(part);
        // Each register has two halves, and the low one stands for it.
        if (uint8_t number; name.consume_front(prefix) &&
                            name.consume_back("_LO16") &&
                            to_integer(name, number, 10))
          (position < results ? operation.writes : operation.reads)
              .push_back({uint8_t(regClass), number});
      }
  }
}

Operation Decoder::describe(const MCInst &inst, uint64_t address) {
  std::string raw;
  raw_string_ostream stream(raw);
  printer->printInst(&inst, address, "", *subtarget, stream);
  SmallVector<StringRef> words;
  SplitString(raw, words);
  Operation operation;
  operation.text = join(words, " ");
  const MCInstrDesc &description = opcodes->get(inst.getOpcode());
  operation.fallsThrough = !description.isBarrier() && !description.isReturn();
  if (!isAMD) {
    operation.kind = classifyX86(operation.text, description);
    return operation;
  }

  constexpr double slowInterval = 4;
  StringRef name = words.empty() ? "" : words[0];
  operation.kind = classifyAMD(name);
  operation.isCall = name.starts_with("s_swap") && name.contains("pc");
  operation.fallsThrough &= name != "s_endpgm" && name != "s_branch";
  if (is_contained({Kind::Global, Kind::Shared, Kind::Local}, operation.kind))
    operation.access = containsAny(name, {"load", "read"}) ? AccessKind::Load
                       : containsAny(name, {"store", "write"})
                           ? AccessKind::Store
                           : AccessKind::Atomic;
  operation.interval = operation.kind == Kind::F64 ? f64Interval
                       : operation.kind == Kind::Special || operation.access
                           ? slowInterval
                           : 1;
  addRegisters(inst, operation);
  return operation;
}

void Decoder::decode(binary::Bytes bytes, uint64_t start, const LineMap &lines,
                     std::vector<Operation> &code) {
  std::map<uint64_t, size_t> indices;
  std::vector<std::pair<size_t, uint64_t>> branches;
  for (uint64_t offset = 0, size = 0; offset < bytes.size();
       offset += std::max<uint64_t>(size, 1)) {
    MCInst inst;
    uint64_t address = start + offset, target = 0;
    indices[address] = code.size();
    if (disassembler->getInstruction(
            inst, size, ArrayRef(bytes.data() + offset, bytes.size() - offset),
            address, nulls()) == MCDisassembler::Fail) {
      code.emplace_back().text = "(unknown)";
    } else {
      if (analysis->isBranch(inst) &&
          analysis->evaluateBranch(inst, address, size, target))
        branches.emplace_back(code.size(), target);
      // The host's branches count from the next instruction.
      code.push_back(describe(inst, address + (isAMD ? 0 : size)));
    }
    code.back().address = address;
    code.back().place = findPlace(lines, address);
  }
  for (auto [index, target] : branches)
    if (auto found = indices.find(target); found != indices.end())
      code[index].target = found->second;
}

const binary::ElfSymbol *findFunction(const binary::ElfFile &file,
                                      std::string_view name) {
  for (const binary::ElfSymbol &symbol : file.symbols)
    if (symbol.name == name && symbol.type == ELF::STT_FUNC &&
        symbol.section < file.sections.size()) {
      const binary::ElfSection &section = file.sections[symbol.section];
      if (uint64_t offset = symbol.value - section.address;
          offset <= section.data.size() &&
          symbol.size <= section.data.size() - offset)
        return &symbol;
    }
  return nullptr;
}

/// The record has lines but no files, so a line is sought in the code.
std::optional<Vectorisation> readPlan(const binary::ElfFile &file,
                                      const Listing &listing) {
  const binary::ElfSection *section =
      file.findSection(binary::host::simdSection);
  if (!section)
    return std::nullopt;
  std::optional<json::Value> record = expectedToOptional(
      json::parse(StringRef(textOf(section->data)).rtrim('\0')));
  const json::Object *root = record ? record->getAsObject() : nullptr;
  const json::Array *kernels = root && root->getInteger("version") == 1
                                   ? root->getArray("kernels")
                                   : nullptr;
  if (!kernels)
    return std::nullopt;

  std::map<unsigned, Place> places;
  for (const Operation &operation : listing.code)
    if (auto [known, isNew] =
            places.emplace(operation.place.line, operation.place);
        !isNew)
      known->second = std::min(known->second, operation.place);
  auto getPlace = [&](const json::Object &object) {
    unsigned line = object.getInteger("line").value_or(0);
    return places.contains(line) ? places[line] : Place{0, line};
  };
  auto getText = [](const json::Object &object, StringRef key) {
    return makePrintable(object.getString(key).value_or(""));
  };
  for (const json::Value &value : *kernels) {
    const json::Object *kernel = value.getAsObject();
    if (!kernel || getText(*kernel, "name") != makePrintable(listing.info.name))
      continue;
    Vectorisation plan{unsigned(kernel->getInteger("width").value_or(1)),
                       getText(*kernel, "schedule"), getText(*kernel, "reason"),
                       getPlace(*kernel)};
    if (const json::Array *remarks = kernel->getArray("remarks"))
      for (const json::Value &item : *remarks)
        if (const json::Object *remark = item.getAsObject())
          plan.remarks.push_back(
              {getPlace(*remark), getText(*remark, "kind"),
               unsigned(remark->getInteger("count").value_or(0))});
    return plan;
  }
  return std::nullopt;
}

/// Before gfx10 they limit occupancy, and the descriptor has them in eights.
unsigned countScalarRegisters(const binary::KernelDescriptor &descriptor) {
  return 8 * ((descriptor.rsrc1 >> 6 & 15) + 1);
}

} // namespace

Result<std::vector<Listing>> listNative(binary::Bytes bytes, Sources &sources,
                                        double f64Interval) {
  Result<binary::ElfFile> file = binary::ElfFile::parse(bytes);
  CORAL_TRY(file);
  std::vector<Listing> listings;
  const binary::AMDChip *chip = nullptr;
  if (binary::isCodeObject(bytes)) {
    Result<binary::CodeObject> object = binary::readCodeObject(bytes);
    CORAL_TRY(object);
    chip = object->chip;
    for (const binary::CodeObjectKernel &kernel : object->kernels)
      listings.push_back(
          {.info = kernel.info,
           .classes = {"vector", "scalar", "accumulator"},
           .demand = {.registers = kernel.info.registers,
                      .sharedBytes = kernel.descriptor.ldsBytes,
                      .scalarRegisters =
                          countScalarRegisters(kernel.descriptor),
                      .waveSize = kernel.descriptor.waveSize()}});
  } else {
    Result<std::optional<binary::Note>> note = binary::readNote(*file);
    CORAL_TRY(note);
    if (!*note || file->machine != ELF::EM_X86_64)
      return inputFailure("it is not a cubin, nor a binary that Coral made");
    for (const binary::KernelInfo &kernel : (*note)->kernels)
      listings.push_back({kernel});
  }

  LineMap lines;
  for (const LineMap &sequence : readLineTable(*file, sources))
    for (auto [address, place] : sequence)
      lines[address] = std::max(lines[address], place);
  for (Listing &listing : listings) {
    const binary::ElfSymbol *symbol = findFunction(*file, listing.info.symbol);
    if (!symbol)
      return inputFailure("it has no code for kernel '" +
                          makePrintable(listing.info.name) + "'");
    const binary::ElfSection &section = file->sections[symbol->section];
    Decoder(chip, listing.demand.waveSize, f64Interval)
        .decode(
            section.data.subspan(symbol->value - section.address, symbol->size),
            symbol->value, lines, listing.code);
    if (!chip)
      listing.vectorisation = readPlan(*file, listing);
  }
  return listings;
}

} // namespace coral::explain
