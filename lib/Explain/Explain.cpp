//===- Explain.cpp - From a source or a binary to a report ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Roofline.h"
#include "coral/Binary/CodeObject.h"
#include "coral/Binary/Cubin.h"
#include "coral/Binary/Note.h"
#include "coral/Compiler/Inspector.h"
#include "coral/ISA/Chip.h"
#include "coral/Import/PTX/Syntax.h"
#include "coral/Optimizer/Optimizer.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace coral::explain {
namespace {

using Size = std::array<uint32_t, 3>;

constexpr unsigned mostInvocations = 1024;

uint64_t countInvocations(Size size) {
  return SaturatingMultiply<uint64_t>(uint64_t(size[0]) * size[1], size[2]);
}

class Explainer final : public Inspector {
public:
  Explainer(StringRef name, StringRef bytes, const ExplainOptions &options)
      : name(name), input(bytes), options(options),
        sources(report.files, name, bytes), target(options.compile.target) {}

  Result<Explanation> run();

private:
  /// A kernel, until its code is there.
  struct Draft {
    KernelReport report;
    std::optional<Behaviour> behaviour;
    std::vector<Finding> localArrays;
  };

  void inspect(const View &view) override;
  void inspectSource(const View &view);
  Draft &startKernel(const binary::KernelInfo &info, const Subject *subject);
  Result<std::optional<Compilation>> compileSource();
  std::string preparePTX();
  Status findTargetOfBinary();
  Result<std::vector<Listing>> list(const Compilation &compiled);
  Status finishKernel(Listing &listing, const Measurement *measurement);

  StringRef name, input;
  const ExplainOptions &options;
  Report report;
  Sources sources;
  std::string target;
  Language language = Language::WGSL;
  std::map<std::string, Draft> drafts;
  std::map<std::string, std::vector<Finding>> textFindings;
};

Explainer::Draft &Explainer::startKernel(const binary::KernelInfo &info,
                                         const Subject *subject) {
  auto [entry, isNew] = drafts.try_emplace(info.name);
  KernelReport &kernel = entry->second.report;
  if (!isNew)
    return entry->second;
  kernel.name = makePrintable(info.name);
  kernel.findings = textFindings[info.name];
  kernel.isSizeAssumed = !info.workgroupSize[0] && !options.block;
  kernel.workgroupSize = info.workgroupSize[0] ? info.workgroupSize
                         : options.block       ? *options.block
                         : subject             ? guessWorkgroupSize(*subject)
                                               : Size{256, 1, 1};
  if (subject)
    kernel.place = sources.locate(subject->function);
  return entry->second;
}

void Explainer::inspectSource(const View &view) {
  // Nothing here moves or merges accesses to memory that others can see.
  std::unique_ptr<Module> copy = CloneModule(view.module);
  (void)runPasses(*copy, "always-inline,function(sroa,instsimplify,dce,lcssa)");
  for (const binary::KernelInfo &info : view.kernels) {
    Subject subject{*copy->getFunction(info.symbol), info, sources, language};
    KernelReport &kernel = startKernel(info, &subject).report;
    checkSynchronization(subject, kernel);
    if (view.hasSlowF64)
      checkPrecision(subject, kernel);
  }
}

void Explainer::inspect(const View &view) {
  if (view.stage == Stage::Waist)
    return inspectSource(view);
  // The SASS back end leaves IR that has its wide accesses and its padding.
  const isa::Chip *chip = isa::findChip(target);
  if (view.stage != (chip ? Stage::Compiled : Stage::Optimised))
    return;
  for (const binary::KernelInfo &info : view.kernels) {
    Subject subject{*view.module.getFunction(info.symbol), info, sources,
                    language};
    Draft &draft = drafts[info.name];
    draft.localArrays = findLocalArrays(subject);
    if (!options.measure)
      draft.behaviour = estimate(subject, draft.report.workgroupSize, chip);
  }
}

/// Checks the text. Gives it without `.loc` if the files that those name are
/// not at hand, so that lines are the PTX's own.
std::string Explainer::preparePTX() {
  std::string text = input.str();
  ptx::Diagnostic error;
  std::optional<ptx::Program> program = ptx::parseProgram(text, error);
  if (!program)
    return text;
  textFindings = checkPTX(*program);
  if (program->files.empty() ||
      sys::fs::is_regular_file(program->files.begin()->second))
    return text;
  for (StringRef line : split(input, '\n'))
    if (StringRef rest = line.ltrim(); rest.consume_front(".loc") &&
                                       rest != rest.ltrim() &&
                                       !rest.contains(';'))
      text.replace(line.data() - input.data(), line.size(), line.size(), ' ');
  return text;
}

/// Nothing for PTX without a kernel.
Result<std::optional<Compilation>> Explainer::compileSource() {
  if (StringRef(target).contains(','))
    return usageFailure(
        "explain one target at a time; 'coral diff' compares two");
  CompileOptions settings = options.compile;
  settings.emit = EmitKind::Binary;
  if (target == "cpu" || target.starts_with("gfx"))
    settings.switches.emplace_back("line-table");
  language = getLanguage(name, input, settings);
  std::string text = language == Language::PTX ? preparePTX() : input.str();
  if (textFindings.contains("") && is_contained(getTargetNames(), target)) {
    report.findings = textFindings[""];
    return std::nullopt;
  }
  Result<Compilation> compiled = compile(name, text, settings, *this);
  CORAL_TRY(compiled);
  report.findings = textFindings[""];
  return std::move(*compiled);
}

Status Explainer::findTargetOfBinary() {
  binary::Bytes bytes = bytesOf(input);
  std::string own = "cpu";
  if (binary::isCubin(bytes)) {
    Result<binary::Cubin> cubin = binary::readCubin(bytes);
    CORAL_TRY(cubin);
    own = concat("sm_", cubin->sm);
  } else if (binary::isCodeObject(bytes)) {
    Result<binary::CodeObject> object = binary::readCodeObject(bytes);
    CORAL_TRY(object);
    own = object->chip->name;
  }
  if (!target.empty() && target != own)
    return usageFailure(concat("'", name.str(), "' is compiled for ", own,
                               ", not ", target, "; leave --target out"));
  target = own;
  return {};
}

Result<std::vector<Listing>> Explainer::list(const Compilation &compiled) {
  if (binary::isCubin(compiled.bytes))
    return listCubin(compiled.bytes, sources);
  if (binary::ElfFile::hasMagic(compiled.bytes)) {
    const Card *card = findCard(target);
    return listNative(compiled.bytes, sources, card ? card->f64Ratio : 1);
  }
  // The driver makes the code of a target that has only PTX.
  std::vector<Listing> listings;
  for (const binary::KernelInfo &info : compiled.kernels)
    listings.push_back({info});
  return listings;
}

Status Explainer::finishKernel(Listing &listing,
                               const Measurement *measurement) {
  const binary::KernelInfo &info = listing.info;
  auto &[kernel, behaviour, localArrays] = startKernel(info, nullptr);
  unsigned invocations =
      std::min<uint64_t>(countInvocations(kernel.workgroupSize), 1 << 20);
  if (!invocations)
    return inputFailure("kernel '" + kernel.name + "' has an empty workgroup");
  kernel.registers = info.registers;
  kernel.sharedBytes = info.sharedBytes + options.dynamicSharedBytes;
  kernel.stackBytes = info.stackBytes;
  kernel.spillBytes = info.spillBytes;
  kernel.registerClasses = measurePressure(listing);
  kernel.vectorisation = listing.vectorisation;

  Demand demand = listing.demand;
  demand.invocations = invocations;
  demand.sharedBytes += options.dynamicSharedBytes;
  if (const isa::Chip *chip = isa::findChip(target))
    kernel.occupancy = computeOccupancy(*chip, demand);
  else if (const binary::AMDChip *amd = binary::AMDChip::find(target))
    kernel.occupancy = computeOccupancy(*amd, demand);

  if (measurement) {
    kernel.measuredWarps = measurement->profile.warps;
    behaviour = applyMeasurement(listing, *measurement, invocations);
  } else {
    spreadFrequencies(listing, behaviour.value_or(Behaviour()));
  }
  if (behaviour && target != "cpu") {
    kernel.accesses = behaviour->accesses;
    kernel.branches = behaviour->branches;
    // AMD's back end may yet have moved the arrays to registers.
    if (!listing.code.empty() && info.stackBytes <= info.spillBytes)
      std::erase_if(kernel.accesses, [&](const Access &access) {
        return access.space == Kind::Local && !measurement;
      });
    else
      append_range(kernel.findings, localArrays);
  }
  assignCycles(listing, kernel.accesses);
  if (behaviour)
    kernel.roofline = computeRoofline(target, options.roofs, *behaviour,
                                      listing, invocations);
  kernel.instructions.assign(listing.code.begin(), listing.code.end());
  addFindings(kernel);
  report.kernels.push_back(std::move(kernel));
  return {};
}

Result<Explanation> Explainer::run() {
  if (options.block && countInvocations(*options.block) > mostInvocations)
    return usageFailure(
        concat("a workgroup has at most ", mostInvocations, " invocations"));
  Compilation compiled;
  bool isBinary = binary::ElfFile::hasMagic(bytesOf(input));
  auto blame = [&](Failure failure) {
    if (isBinary && failure.kind == FailureKind::Input)
      failure.message =
          concat("cannot read '", name.str(), "': ", failure.message);
    return failure;
  };
  if (isBinary) {
    if (Status status = findTargetOfBinary(); !status)
      return blame(status.failure());
    compiled.bytes.assign(input.begin(), input.end());
  }
  if (options.measure && !isa::findChip(target))
    return usageFailure("--groups runs the kernel in the emulator, which takes "
                        "only NVIDIA targets with native code");
  if (!isBinary) {
    Result<std::optional<Compilation>> result = compileSource();
    CORAL_TRY(result);
    compiled = std::move(*result).value_or(Compilation());
  }
  report.target = target;

  Result<std::vector<Listing>> listings = list(compiled);
  if (!listings)
    return blame(listings.failure());
  if (const std::string &entry = options.compile.import.entry;
      !entry.empty() && isBinary) {
    std::erase_if(*listings,
                  [&](const Listing &one) { return one.info.name != entry; });
    if (listings->empty())
      return usageFailure("there is no entry point '" + entry + "'");
  }
  if (options.block && !listings->empty() &&
      all_of(*listings, [&](const Listing &one) {
        return one.info.workgroupSize[0] &&
               one.info.workgroupSize != *options.block;
      }))
    return usageFailure(concat(
        "'", name.str(), "' fixes another workgroup size; leave --block out"));
  std::optional<Measurement> measurement;
  if (options.measure && !listings->empty()) {
    Result<Measurement> measured = options.measure(target, compiled.bytes);
    CORAL_TRY(measured);
    measurement = std::move(*measured);
  }
  for (Listing &listing : *listings)
    CORAL_TRY(finishKernel(listing, measurement ? &*measurement : nullptr));
  return Explanation{std::move(report), std::move(compiled.warnings)};
}

} // namespace

Result<Explanation> explain(std::string_view name, std::string_view bytes,
                            const ExplainOptions &options) {
  return Explainer(name, bytes, options).run();
}

} // namespace coral::explain
