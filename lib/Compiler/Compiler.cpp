//===- Compiler.cpp - The pipeline ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stages.h"

#include "coral/Binary/Bundle.h"
#include "coral/Debug/Passes.h"
#include "coral/Import/LLVM/Normalize.h"
#include "coral/Import/PTX/Import.h"
#include "coral/Math/Link.h"
#include "coral/Optimizer/Optimizer.h"
#include "coral/Support/Text.h"
#include "coral/Target/Common/Kernels.h"
#include "coral/Target/PTX/PTXTarget.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace coral {

using binary::KernelInfo;

static constexpr std::string_view ownSwitches[] = {
    "print-mlir", "print-waist",    "recursion-stack",
    "sanitize",   "self-contained", "time-mlir"};

/// Only the SASS back end refuses a switch that is not its own.
static constexpr std::string_view backEndSwitches[] = {
    "disable",       "full-waits", "line-table",      "max-registers",
    "no-line-table", "no-simd",    "print-after",     "print-host-ir",
    "print-simd",    "processor",  "register-budget", "reverse-invocations",
    "simd-width",    "unroll",     "verify-each",     "wave"};

static std::string listNames(ArrayRef<std::string_view> names) {
  return joinWith(names, ", ", [](std::string_view name) { return name; });
}

std::optional<Language> getLanguageOfFile(std::string_view name) {
  return StringSwitch<std::optional<Language>>(
             sys::path::extension(name).lower())
      .Case(".wgsl", Language::WGSL)
      .Cases({".comp", ".glsl"}, Language::GLSL)
      .Case(".spv", Language::SPIRV)
      .Cases({".ll", ".bc"}, Language::LLVM)
      .Case(".mlir", Language::MLIR)
      .Case(".ptx", Language::PTX)
      .Default(std::nullopt);
}

/// For standard input and other sources whose name says nothing.
static Language guessLanguage(StringRef source) {
  if (source.starts_with("\x03\x02\x23\x07") ||
      source.starts_with("\x07\x23\x02\x03"))
    return Language::SPIRV;
  if (source.starts_with("BC\xc0\xde"))
    return Language::LLVM;
  // Without its zero bytes and its mark, UTF-16 is good enough for this.
  std::string text;
  copy_if(source, std::back_inserter(text), [](char c) { return c > 0; });
  for (StringRef line : split(text, '\n')) {
    line = line.ltrim();
    if (line.consume_front("#") && line.ltrim().starts_with("version"))
      return Language::GLSL;
    if (line.starts_with(".version"))
      return Language::PTX;
    if (line.starts_with("target triple = ") || line.starts_with("define "))
      return Language::LLVM;
    if (line.starts_with("func.func ") || line.starts_with("llvm.func "))
      return Language::MLIR;
  }
  return Language::WGSL;
}

static Compilation finishWithText(const Job &job, StringRef text,
                                  std::vector<KernelInfo> kernels = {}) {
  return {{text.begin(), text.end()}, std::move(kernels), job.log.getText()};
}

static std::string print(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

/// Null if the output needs none.
static Result<BackEnd> chooseBackEnd(const CompileOptions &options) {
  const TargetDescription *target = findTarget(options.target);
  bool isNeutral =
      options.emit == EmitKind::MLIR || options.emit == EmitKind::Waist;
  if (!target && !(isNeutral && options.target.empty()))
    return usageFailure((options.target.empty()
                             ? "no target is named"
                             : "unknown target '" + options.target + "'") +
                        "; the targets are " + join(getTargetNames(), ", ") +
                        ", and as PTX sm_35 to sm_62 and compute_NN");
  if (isNeutral || options.emit == EmitKind::LLVM)
    return nullptr;
  if (options.emit == EmitKind::PTX ||
      getBinaryTarget(options.target) != target->name)
    return compileToPTX;
  return target->backEnd;
}

/// Brings IR that another compiler made to the waist.
static Status adopt(const Job &job, Module &module) {
  Triple triple = module.getTargetTriple();
  if (!triple.empty() && triple.getArch() != Triple::nvptx64 &&
      triple.getArch() != Triple::spir64 && triple.getArch() != Triple::spirv64)
    return inputFailure("this LLVM IR is for " + triple.str() +
                        "; Coral takes " + waistTriple + " and spir64");
  NormalizeOptions options{job.options.import.entry};
  for (StringRef text : job.options.switches)
    if (text.consume_front("recursion-stack=") &&
        (!to_integer(text, options.recursionStack) ||
         !isUInt<24>(options.recursionStack)))
      return usageFailure(
          "recursion-stack needs a number of bytes below 16 MiB");
  CORAL_TRY(normalizeModule(module, options));
  settleContractions(module, job.options.fma);
  return {};
}

/// Adds the sanitizer's events if they are wanted, and lowers what prints.
static Status instrument(Job &job, Module &module) {
  if (job.hasSwitch("sanitize")) {
    if (job.options.target != "cpu")
      return usageFailure("only code for cpu can be sanitized");
    auto getExcerpt = [&](StringRef file, unsigned line, unsigned column) {
      DiagnosticLog log(job.sources);
      log.add("note", "", file, line, column);
      return StringRef(log.getText()).split('\n').second.str();
    };
    CORAL_TRY(debug::sanitize(
        module, {job.isShader(), job.language != Language::WGSL, getExcerpt}));
    // The calls of the host take all the time, and must come one by one.
    job.options.optLevel = std::min(job.options.optLevel, 1U);
    job.options.switches.emplace_back("no-simd");
  }
  return debug::lowerPrints(module);
}

static Result<std::unique_ptr<Module>> reachWaist(Job &job,
                                                  LLVMContext &context) {
  auto result = job.language == Language::LLVM  ? readLLVM(job, context)
                : job.language == Language::PTX ? readPTX(job, context)
                                                : lowerShader(job, context);
  CORAL_TRY(result);
  Module &module = **result;
  std::string problems;
  if (raw_string_ostream os(problems); verifyModule(module, &os))
    return job.log.fail("invalid LLVM IR: " + StringRef(problems).rtrim());
  Status status = job.isShader() ? Status() : adopt(job, module);
  module.setTargetTriple(Triple(waistTriple));
  module.setDataLayout(waistDataLayout);
  if (status)
    status = instrument(job, module);
  if (!status)
    return status.failure().kind == FailureKind::Input
               ? job.log.fail(status.failure().message)
               : status.failure();
  return result;
}

/// Shaders' importers have done this already, but other inputs have not.
static Status keepOnlyEntry(Module &module, std::vector<KernelInfo> &kernels,
                            const std::string &entry) {
  if (kernels.empty() && !entry.empty())
    return inputFailure("there is no kernel");
  if (entry.empty())
    return {};
  auto names = to_vector(map_range(kernels, [](auto &k) { return k.name; }));
  if (!is_contained(names, entry))
    return usageFailure("there is no entry point '" + entry +
                        "'; the source has " + join(names, ", "));
  std::erase_if(kernels, [&](const KernelInfo &kernel) {
    if (kernel.name != entry)
      module.getFunction(kernel.symbol)
          ->setLinkage(GlobalValue::InternalLinkage);
    return kernel.name != entry;
  });
  return {};
}

static void inspect(const Job &job, Inspector::Stage stage, Module &module,
                    const std::vector<KernelInfo> &kernels) {
  if (job.inspector)
    job.inspector->inspect(
        {stage, module, kernels, findTarget(job.options.target)->hasSlowF64});
}

/// Its input failures are not yet rendered.
static Result<Compilation> compileWaist(const Job &job, Module &module,
                                        BackEnd backEnd) {
  const CompileOptions &options = job.options;
  auto kernels = takeKernels(module);
  CORAL_TRY(kernels);
  // A CUDA build assembles PTX for every file, with kernels or without.
  if (kernels->empty() && job.language != Language::PTX)
    return inputFailure("there is no kernel");
  CORAL_TRY(keepOnlyEntry(module, *kernels, options.import.entry));
  inspect(job, Inspector::Stage::Waist, module, *kernels);
  if (options.target == "cpu" && module.getNamedGlobal(ptx::reservedMemoryName))
    return inputFailure("'%reserved_smem_offset_1' is not supported on cpu, "
                        "where the warps of a wide tile cannot wait for each "
                        "other");
  if (!job.isShader() && !options.target.starts_with("sm_"))
    ptx::expandNVIDIAOperations(module);
  CORAL_TRY(linkMathLibrary(module));

  TargetOptions target{options.target, options.optLevel,
                       options.emit == EmitKind::Assembly, options.switches};
  std::erase_if(target.switches, [](std::string_view name) {
    return is_contained(ownSwitches, name.substr(0, name.find('=')));
  });
  for (StringRef text : target.switches)
    if (!is_contained(backEndSwitches, std::string_view(text.split('=').first)))
      return usageFailure("unknown switch '" + text.str() + "'; there are " +
                          listNames(ownSwitches) + ", and for back ends " +
                          listNames(backEndSwitches));
  optimizeModule(module, target);
  inspect(job, Inspector::Stage::Optimised, module, *kernels);
  if (!backEnd)
    return finishWithText(job, print(module), std::move(*kernels));
  auto output = backEnd(module, std::move(*kernels), target);
  CORAL_TRY(output);
  inspect(job, Inspector::Stage::Compiled, module, output->kernels);
  return Compilation{std::move(output->bytes), std::move(output->kernels),
                     job.log.getText()};
}

static Result<Compilation> finish(Job &job, Module &module, BackEnd backEnd) {
  Result<Compilation> result = compileWaist(job, module, backEnd);
  if (!result && result.failure().kind == FailureKind::Input)
    return job.log.fail(result.failure().message);
  return result;
}

static Result<Compilation> run(Job &job, BackEnd backEnd) {
  if (!job.options.import.defines.empty() && job.language != Language::GLSL)
    job.log.add("warning",
                "only GLSL has macros, so '" +
                    job.options.import.defines.front().first +
                    "' defines nothing; use --override for a constant");
  if (job.options.emit == EmitKind::MLIR) {
    if (job.language == Language::LLVM || job.language == Language::PTX)
      return usageFailure("LLVM IR and PTX cannot be emitted as MLIR");
    auto text = printShader(job);
    CORAL_TRY(text);
    return finishWithText(job, *text);
  }

  LLVMContext context;
  auto module = reachWaist(job, context);
  CORAL_TRY(module);
  if (job.hasSwitch("print-waist"))
    errs() << print(**module);
  if (job.options.emit == EmitKind::Waist)
    return finishWithText(job, print(**module));
  return finish(job, **module, backEnd);
}

/// Settles what depends on the target.
static CompileOptions resolve(CompileOptions options) {
  const TargetDescription *target = findTarget(options.target);
  if (target)
    options.target = target->name;
  if (options.f64 == F64Mode::Auto)
    options.f64 =
        target && target->hasSlowF64 ? F64Mode::DF64 : F64Mode::Native;
  return options;
}

Language getLanguage(std::string_view name, std::string_view source,
                     const CompileOptions &options) {
  std::optional<Language> named =
      options.language ? options.language : getLanguageOfFile(name);
  Language language = named ? *named : guessLanguage(source);
  return language == Language::SPIRV && isOpenCLModule(source) ? Language::LLVM
                                                               : language;
}

static std::unique_ptr<Job> startJob(std::string_view name,
                                     std::string_view source,
                                     const CompileOptions &options) {
  std::unique_ptr<Job> job(
      new Job{getLanguage(name, source, options), resolve(options)});
  // Parsers expect a zero after the text, which a copy has.
  job->sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(source, name),
                                  SMLoc());
  return job;
}

/// The options for each member of a bundle.
static Result<std::vector<CompileOptions>>
splitTargets(const CompileOptions &options) {
  if (options.emit != EmitKind::Binary)
    return usageFailure("several targets make a bundle of binaries; name one "
                        "target to emit text");
  std::vector<CompileOptions> members;
  for (StringRef target : split(options.target, ',')) {
    if (target.empty() ||
        is_contained(map_range(members, std::mem_fn(&CompileOptions::target)),
                     target))
      return usageFailure("the list of targets '" + options.target +
                          "' has an empty or a repeated name");
    members.emplace_back(options).target = target;
    CORAL_TRY(chooseBackEnd(members.back()));
  }
  return members;
}

static Result<Compilation> compileBundle(std::string_view name,
                                         std::string_view source,
                                         const CompileOptions &options) {
  Result<std::vector<CompileOptions>> members = splitTargets(options);
  CORAL_TRY(members);

  // The waist depends on the target only through `--f64 auto`.
  struct Waist {
    std::unique_ptr<Job> job;
    std::unique_ptr<Module> module;
  };
  LLVMContext context;
  std::map<F64Mode, Waist> waists;
  std::vector<Compilation> binaries;
  for (const CompileOptions &member : *members) {
    CompileOptions resolved = resolve(member);
    auto &[job, module] = waists[resolved.f64];
    if (!job) {
      job = startJob(name, source, member);
      auto reached = reachWaist(*job, context);
      CORAL_TRY(reached);
      module = std::move(*reached);
    }
    job->options = resolved;
    Result<Compilation> compiled =
        finish(*job, *CloneModule(*module), *chooseBackEnd(member));
    CORAL_TRY(compiled);
    binaries.push_back(std::move(*compiled));
  }

  std::vector<binary::BundleMember> files;
  for (auto [member, compiled] : zip(*members, binaries))
    files.push_back(
        {member.target + std::string(getBinaryExtension(member.target)),
         compiled.bytes});
  binaries[0].bytes = binary::writeBundle(files);
  return std::move(binaries[0]);
}

Result<Compilation> compile(std::string_view name, std::string_view source,
                            const CompileOptions &options) {
  if (StringRef(options.target).contains(','))
    return compileBundle(name, source, options);
  Result<BackEnd> backEnd = chooseBackEnd(options);
  CORAL_TRY(backEnd);
  return run(*startJob(name, source, options), *backEnd);
}

Result<Compilation> compile(std::string_view name, std::string_view source,
                            const CompileOptions &options,
                            Inspector &inspector) {
  Result<BackEnd> backEnd = chooseBackEnd(options);
  CORAL_TRY(backEnd);
  std::unique_ptr<Job> job = startJob(name, source, options);
  job->inspector = &inspector;
  return run(*job, *backEnd);
}

} // namespace coral
