//===- Compile.cpp - The commands that take source ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "CompileOptions.h"
#include "Outputs.h"
#include "Reflection.h"
#include "Run.h"

#include "coral/Binary/Assembly.h"
#include "coral/Binary/Bundle.h"
#include "coral/Binary/PTXNote.h"
#include "coral/Compiler/Cache.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Service/Service.h"
#include "coral/Support/File.h"

#include <algorithm>
#include <filesystem>

namespace coral::tools {

static std::string targetNames(std::string_view separator) {
  return joinWith(getTargetNames(), separator, [](auto &name) { return name; });
}

static std::string displayName(const std::string &path) {
  return path == "-" ? "<stdin>" : path;
}

/// Hand-written SASS bypasses the compiler.
static bool isAssembly(const std::string &path) {
  return path.ends_with(".sass");
}

static Result<Compilation> assembleFile(const std::string &path,
                                        std::string_view text,
                                        const std::string &target) {
  Result<binary::Cubin> cubin = binary::assemble(text, path);
  CORAL_TRY(cubin);
  if (cubin->kernels.empty())
    return inputFailure(concat(path, ": error: there is no '.kernel'"));
  if (!target.empty() && target != concat("sm_", cubin->sm))
    return usageFailure(concat("'", path, "' is code for sm_", cubin->sm,
                               ", not for ", target,
                               "; its '.target' line names the chip"));
  Result<std::vector<uint8_t>> bytes = binary::writeCubin(*cubin);
  CORAL_TRY(bytes);
  Result<binary::Note> note = runtime::describeBinary(*bytes);
  CORAL_TRY(note);
  return Compilation{std::move(*bytes), std::move(note->kernels)};
}

//===----------------------------------------------------------------------===//
// coral compile
//===----------------------------------------------------------------------===//

/// Text goes to standard output, and a binary to the working directory.
static std::string defaultOutput(const std::string &path,
                                 const CompileOptions &options) {
  if (options.emit != EmitKind::Binary || path == "-")
    return "-";
  std::string name(splitAt(path, '/').back());
  return concat(name.substr(0, name.rfind('.')),
                getBinaryExtension(options.target));
}

static Result<Compilation> compileFile(const std::string &path,
                                       CompileOptions options, bool usesCache) {
  if (options.target.empty() && !isAssembly(path)) {
    if (options.emit != EmitKind::MLIR)
      return usageFailure("choose a --target: " + targetNames(", "));
    // The imported dialect is the same for every target.
    options.target = getTargetNames().front();
  }
  Result<OwnedBytes> file = readWholeFile(path);
  CORAL_TRY(file);
  if (runtime::isBinary(file->span()))
    return inputFailure(concat("'", path,
                               "' is already a binary; 'coral run' and "
                               "'coral disasm' take it"));
  if (!isAssembly(path) && usesCache) {
    Result<CompileCache> cache = CompileCache::fromEnvironment();
    CORAL_TRY(cache);
    auto compiled =
        cache->compile(displayName(path), textOf(file->span()), options);
    CORAL_TRY(compiled);
    return std::move(*compiled);
  }
  if (!isAssembly(path))
    return compile(displayName(path), textOf(file->span()), options);
  if (options.emit != EmitKind::Binary ||
      getBinaryExtension(options.target) != ".cubin")
    return usageFailure("a .sass file can only become a cubin");
  return assembleFile(path, textOf(file->span()), options.target);
}

/// A rule in the part of Make's syntax that Ninja and CMake read too.
static std::string dependencyRule(const std::string &output,
                                  const std::set<std::string> &inputs) {
  auto escape = [](const std::string &path) {
    std::string text;
    for (char c : path)
      text += concat(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "", c);
    return text;
  };
  return concat(escape(output), ": ", joinWith(inputs, " \\\n  ", escape),
                "\n");
}

static void addReefSpellings(CommandLine &line, CompileOptions &options,
                             std::string &output) {
  line.addHeading("coralReef's spellings");
  line.add("--arch", "NAME", "--target, also as sm70, rdna2 and so on",
           [&](std::string_view name) {
             options.target = service::getTargetOfArchitecture(name);
             return Status();
           });
  line.addString("--output", "OUT", "-o", output);
  line.addChoice("--opt-level", "-O", options.optLevel,
                 {{"0", 0}, {"1", 1}, {"2", 2}, {"3", 3}});
  line.add("--fp64-software", "", "ignored: f64 functions always work",
           [](std::string_view) { return Status(); });
}

Status compileCommand(Words words) {
  CommandLine line(
      "coral compile", "FILE",
      "Compiles WGSL, GLSL, SPIR-V, PTX, LLVM IR or MLIR, or assembles SASS.");
  CompileOptions options;
  std::string output, reflect, depfile;
  bool usesCache = false;
  line.addHeading("Output");
  line.addString("--target", "TARGET[,...]",
                 "cpu, sm_90, gfx1100 and so on; several make a bundle",
                 options.target);
  line.addString("-o", "OUT",
                 "default: FILE's name here, or standard output for text",
                 output);
  addOutputOptions(line, options);
  line.addString("--reflect", "OUT.json",
                 "describe the kernels and their parameters", reflect);
  line.addString("--depfile", "OUT.d", "list the files read, as a Make rule",
                 depfile);
  line.addFlag("--cache", "use the compile cache, as 'coral run' does",
               usesCache);
  addCompileOptions(line, options);
  addReefSpellings(line, options, output);
  line.addEpilogue(R"(
Examples:
  coral compile scale.wgsl --target sm_90 -o scale.cubin --reflect scale.json
  coral compile scale.wgsl --target sm_70,sm_80,sm_90,cpu -o scale.bundle
  coral compile blur.comp --target sm_90 -D RADIUS=3 --emit asm
)");

  return line.run(words, [&](const std::string &path) -> Status {
    if (!reflect.empty() && options.emit == EmitKind::MLIR)
      return usageFailure(
          "--reflect describes compiled kernels; leave --emit mlir out");
    std::set<std::string> inputs;
    options.import.onInclude = [&](const std::string &sought) {
      if (std::error_code error;
          std::filesystem::is_regular_file(sought, error))
        inputs.insert(sought);
    };
    options.import.onInclude(path);
    Result<Compilation> compiled = compileFile(path, options, usesCache);
    CORAL_TRY(compiled);
    printError(compiled->warnings);
    if (output.empty())
      output = defaultOutput(path, options);
    CORAL_TRY(checkOutputs(path, {output, depfile, reflect}));
    CORAL_TRY(writeWholeFile(output, {compiled->bytes}));
    if (!depfile.empty())
      CORAL_TRY(
          writeWholeFile(depfile, {bytesOf(dependencyRule(output, inputs))}));
    return reflect.empty() ? Status()
                           : writeReflection(reflect, compiled->kernels);
  });
}

//===----------------------------------------------------------------------===//
// coral run
//===----------------------------------------------------------------------===//

/// The target to compile for: the one asked for, or else the device's own.
static Result<std::string> chooseTarget(const runtime::DeviceInfo &device,
                                        const std::string &asked) {
  std::string target = asked.empty() ? getTargetForChip(device.target) : asked;
  std::optional<std::string> stated = getBinaryTarget(target);
  if (!stated)
    return usageFailure(concat("Coral does not compile for '", target,
                               "'; its targets are ", targetNames(", ")));
  if (stated->starts_with("compute_") && !device.compilesPTX)
    return usageFailure(concat("the code for ", target,
                               " is PTX, which only a 'cuda' device runs"));
  if (!runtime::canRun(device, *stated))
    return usageFailure(concat("device '", device.id, "' runs ", device.target,
                               ", not ", target, "; leave --target out"));
  return target;
}

static Program programOfSource(std::string name, std::string_view source,
                               const CompileOptions &options) {
  auto runsOn = [&options](const runtime::DeviceInfo &device) {
    return bool(chooseTarget(device, options.target));
  };
  auto hasWarned = std::make_shared<bool>(false);
  auto binaryFor =
      [=](const runtime::DeviceInfo &device) -> Result<std::vector<uint8_t>> {
    Result<std::string> target = chooseTarget(device, options.target);
    CORAL_TRY(target);
    CompileOptions forDevice = options;
    forDevice.target = *target;
    Result<CompileCache> cache = CompileCache::fromEnvironment();
    CORAL_TRY(cache);
    auto compiled = cache->compile(name, source, forDevice);
    CORAL_TRY(compiled);
    if (!std::exchange(*hasWarned, true))
      printError(compiled->warnings);
    return std::move(compiled->bytes);
  };
  return {runsOn, binaryFor};
}

/// A device that compiles PTX takes Coral's own as a binary, with its bindings.
/// For the others it is a source like any PTX.
static Result<Program> programOfOwnPTX(const std::string &name,
                                       binary::Bytes bytes,
                                       const CompileOptions &options) {
  Result<Program> asBinary = Program::ofBinary(name, bytes);
  CORAL_TRY(asBinary);
  Program asSource = programOfSource(name, textOf(bytes), options);
  auto choose = [=, whole = *asBinary](const runtime::DeviceInfo &device) {
    return device.compilesPTX ? whole : asSource;
  };
  return Program{
      [=](auto &device) { return choose(device).runsOn(device); },
      [=](auto &device) { return choose(device).binaryFor(device); }};
}

static bool changesCode(const CompileOptions &options) {
  auto choices = [](const CompileOptions &of) {
    return std::tie(of.import.overrides, of.import.defines, of.fma, of.f64,
                    of.f32, of.boundsChecks, of.optLevel, of.switches);
  };
  return choices(options) != choices(CompileOptions());
}

static Failure refuseCompileOptions(const std::string &path) {
  return usageFailure(concat("'", path,
                             "' is already compiled, so options such as "
                             "--override and --fma cannot apply; give its "
                             "source"));
}

static Result<binary::Bytes> findMember(const std::string &path,
                                        binary::Bytes bundle,
                                        const std::string &target) {
  Result<std::vector<std::string>> targets = runtime::getTargets(bundle);
  if (!targets)
    return inputFailure(
        concat("cannot read '", path, "': ", targets.failure().message));
  auto found = std::ranges::find(*targets, target);
  if (found == targets->end())
    return usageFailure(
        concat("'", path, "' is a bundle; choose its --target: ",
               joinWith(*targets, ", ", [](auto &name) { return name; })));
  auto members = binary::readBundle(bundle);
  CORAL_TRY(members);
  return (*members)[found - targets->begin()].bytes;
}

Result<std::vector<uint8_t>> readMachineCode(const std::string &path,
                                             binary::Bytes bytes,
                                             const CompileOptions &options) {
  bool isBundle = binary::isBundle(bytes);
  if (!isBundle && !binary::ElfFile::hasMagic(bytes) && !isAssembly(path))
    return std::vector<uint8_t>();
  if (changesCode(options))
    return refuseCompileOptions(path);
  if (isAssembly(path)) {
    Result<Compilation> assembled =
        assembleFile(path, textOf(bytes), options.target);
    CORAL_TRY(assembled);
    return std::move(assembled->bytes);
  }
  Result<binary::Bytes> code =
      isBundle ? findMember(path, bytes, options.target) : bytes;
  CORAL_TRY(code);
  return std::vector<uint8_t>(code->begin(), code->end());
}

/// The result refers to `bytes` and `options`.
static Result<Program> loadProgram(const std::string &path, binary::Bytes bytes,
                                   const CompileOptions &options) {
  if (binary::hasPTXNote(bytes) && !changesCode(options) &&
      options.target.empty())
    return programOfOwnPTX(displayName(path), bytes, options);
  bool isBinary = runtime::isBinary(bytes);
  if (!isBinary && !isAssembly(path))
    return programOfSource(displayName(path), textOf(bytes), options);
  if (changesCode(options))
    return refuseCompileOptions(path);
  if (isBinary && !options.target.empty())
    return usageFailure(concat("'", path,
                               "' is already compiled; leave --target out, and "
                               "choose with --device"));
  if (isBinary)
    return Program::ofBinary(path, bytes);
  Result<Compilation> assembled =
      assembleFile(path, textOf(bytes), options.target);
  CORAL_TRY(assembled);
  return Program::ofBinary(path, assembled->bytes);
}

Status runCommand(Words words) {
  CommandLine line("coral run", "FILE",
                   "Runs a kernel of a shader, which it compiles for the "
                   "device, or of a binary.");
  RunOptions options;
  CompileOptions compileOptions;
  options.addTo(line);
  addCompileOptions(line, compileOptions);
  line.add("--target", "TARGET", "default: the device's",
           [&](std::string_view target) -> Status {
             if (!getBinaryTarget(target))
               return usageFailure("unknown target; choose one of " +
                                   targetNames(", "));
             compileOptions.target = target;
             return {};
           });
  line.addEpilogue(R"(
Examples:
  coral run scale.wgsl --groups 1 --bind 0:0=f64:1,2.5,4 --print 0:0
  coral run step.wgsl --groups 64,64 --bind 0:0=in.npy --bind 0:1=zeros:8388608 \
      --save 0:1=out.npy --repeat 20 --json
  coral run step.wgsl --groups 1 --bind 0:0=in.npy --device emu --check-against cpu
)");

  return line.run(words, [&](const std::string &path) -> Status {
    CORAL_TRY(checkRunOutputs(path, options));
    Result<OwnedBytes> file = readWholeFile(path);
    CORAL_TRY(file);
    compileOptions.import.entry = options.entry;
    compileOptions.import.requireOverrides = true;
    if (options.sanitize) {
      if (runtime::isBinary(file->span()) || isAssembly(path))
        return usageFailure("--sanitize needs the source of '" + path + "'");
      compileOptions.target = "cpu";
      compileOptions.switches.emplace_back("sanitize");
    }
    Result<Program> program = loadProgram(path, file->span(), compileOptions);
    CORAL_TRY(program);
    return runProgram("coral", *program, options);
  });
}

} // namespace coral::tools
