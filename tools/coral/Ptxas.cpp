//===- Ptxas.cpp - The command line of ptxas ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds parse what `--version` and `-v` print, so both keep ptxas's wording.

#include "Commands.h"
#include "Outputs.h"

#include "coral/Compiler/Compiler.h"
#include "coral/Debug/Log.h"
#include "coral/Support/File.h"

#include <algorithm>

namespace coral::tools {
namespace {

struct Request {
  CompileOptions options{.language = Language::PTX};
  std::string output = "elf.o";
  std::vector<std::string> entries;
  bool isVerbose = false, hasLines = false;
  bool warnsOnSpills = false, warnsOnStack = false;
  bool isQuiet = false, failsOnWarnings = false;
  std::string warnings;
};

struct Spelling {
  std::string_view shortName, longName;
};

/// ptxas gives each option a second name, with one dash.
constexpr Spelling spellings[] = {
    {"-arch", "--gpu-name"},
    {"-o", "--output-file"},
    {"-O", "--opt-level"},
    {"-m", "--machine"},
    {"-e", "--entry"},
    {"-v", "--verbose"},
    {"-V", "--version"},
    {"-maxrregcount", "--maxrregcount"},
    {"-fmad", "--fmad"},
    {"-lineinfo", "--generate-line-info"},
    {"-g", "--device-debug"},
    {"-c", "--compile-only"},
    {"-w", "--disable-warnings"},
    {"-Werror", "--warning-as-error"},
    {"-warn-spills", "--warn-on-spills"},
    {"-warn-lmem-usage", "--warn-on-local-memory-usage"},
    {"-no-bb-merge", "--dont-merge-basicblocks"},
    {"-ret-end", "--return-at-end"},
    {"-suppress-debug-info", "--suppress-debug-info"},
    {"-suppress-stack-size-warning", "--suppress-stack-size-warning"},
    {"-allow-expensive-optimizations", "--allow-expensive-optimizations"},
    {"-regUsageLevel", "--register-usage-level"},
    {"-split-compile", "--split-compile"},
};

} // namespace

static std::string toLongSpelling(std::string_view word) {
  for (auto [shortName, longName] : spellings) {
    if (!word.starts_with(shortName))
      continue;
    std::string_view value = word.substr(shortName.size());
    if (value.empty() || value[0] == '=')
      return concat(longName, value);
    if ((shortName == "-O" || shortName == "-m") && parseUnsigned(value))
      return concat(longName, "=", value);
  }
  return std::string(word);
}

static Status takeTarget(std::string_view name, CompileOptions &options) {
  // The letter in sm_90a only allows instructions that Coral refuses anyway.
  if (name.ends_with('a') || name.ends_with('f'))
    name.remove_suffix(1);
  std::vector<std::string> targets = getTargetNames();
  std::erase_if(targets, [](auto &each) { return !each.starts_with("sm_"); });
  if (std::ranges::count(targets, name) == 0)
    return usageFailure(
        "choose one of " +
        joinWith(targets, ", ", [](auto &each) { return each; }));
  options.target = name;
  return {};
}

static Status takeRegisterLimit(std::string_view text, Request &request) {
  constexpr uint64_t least = 24, most = 255;
  std::optional<uint64_t> count = text == "archmax"   ? most
                                  : text == "archmin" ? least
                                                      : parseUnsigned(text);
  if (!count)
    return usageFailure("expected a number, archmax or archmin");
  uint64_t limit = *count ? std::clamp(*count, least, most) : most;
  if (*count && limit != *count)
    request.warnings += concat("coral-ptxas: warning: the limit of ", *count,
                               " registers becomes ", limit, "\n");
  request.options.switches.push_back(concat("max-registers=", limit));
  return {};
}

static void addOptions(CommandLine &line, Request &request) {
  CompileOptions &options = request.options;
  line.add("--gpu-name", "sm_NN", "(-arch) default: the file's .target",
           [&](std::string_view name) { return takeTarget(name, options); });
  line.addString("--output-file", "OUT", "(-o) default: elf.o", request.output);
  line.addChoice("--opt-level", "(-O) default: 3", options.optLevel,
                 {{"0", 0}, {"1", 1}, {"2", 2}, {"3", 3}, {"4", 3}});
  line.addChoice("--fmad", "(-fmad) fuse products and sums; default: true",
                 options.fma,
                 {{"true", FmaMode::Auto}, {"false", FmaMode::Separate}});
  line.add(
      "--maxrregcount", "N", "(-maxrregcount) the most registers of a kernel",
      [&](std::string_view text) { return takeRegisterLimit(text, request); });
  line.add("--entry", "NAME,...", "(-e) the kernels that are needed",
           [&](std::string_view names) {
             for (std::string_view name : splitAt(names, ','))
               request.entries.emplace_back(name);
             return Status();
           });
  line.add("--machine", "64", "(-m) the bits of an address",
           [](std::string_view bits) -> Status {
             return bits == "64" ? Status() : usageFailure("expected 64");
           });
  line.addFlag("--generate-line-info", "(-lineinfo) write a line table",
               request.hasLines);
  line.addFlag("--device-debug", "(-g) the same; variables are not described",
               request.hasLines);
  line.add("--compile-only", "", "(-c) refused", [](std::string_view) {
    return usageFailure("Coral does not write relocatable device code; "
                        "compile without -rdc and -fgpu-rdc");
  });

  line.addHeading("Messages");
  line.addFlag("--verbose", "(-v) print each kernel's resources",
               request.isVerbose);
  line.add("--version", "", "(-V)", nullptr);
  line.addFlag("--warn-on-spills", "(-warn-spills)", request.warnsOnSpills);
  line.addFlag("--warn-on-local-memory-usage", "(-warn-lmem-usage)",
               request.warnsOnStack);
  line.addFlag("--disable-warnings", "(-w)", request.isQuiet);
  line.addFlag("--warning-as-error", "(-Werror)", request.failsOnWarnings);

  line.addHeading("Accepted without effect, as they change no result");
  auto ignore = [](std::string_view) { return Status(); };
  for (const char *flag :
       {"--dont-merge-basicblocks", "--return-at-end", "--suppress-debug-info",
        "--suppress-stack-size-warning"})
    line.add(flag, "", "", ignore);
  line.add("--allow-expensive-optimizations", "true|false", "", ignore);
  line.add("--register-usage-level", "N", "", ignore);
  line.add("--split-compile", "N", "", ignore);
}

/// The first word after `.target` at the start of a line, or nothing.
static std::string_view findDeclaredTarget(std::string_view text) {
  constexpr std::string_view blanks = " \t\r", directive = ".target";
  auto trim = [&](std::string_view line) {
    return line.substr(std::min(line.find_first_not_of(blanks), line.size()));
  };
  for (std::string_view line : splitAt(text, '\n'))
    if (trim(line).starts_with(directive)) {
      line = trim(trim(line).substr(directive.size()));
      return line.substr(0, line.find_first_of(" \t\r,/"));
    }
  return "";
}

static std::string describe(const binary::KernelInfo &kernel,
                            const std::string &target) {
  constexpr std::string_view info = "ptxas info    : ";
  return concat(
      info, "Compiling entry function '", kernel.name, "' for '", target, "'\n",
      info, "Function properties for ", kernel.name, "\n    ",
      kernel.stackBytes, " bytes stack frame, ", kernel.spillBytes,
      " bytes spill stores, ", kernel.spillBytes, " bytes spill loads\n", info,
      "Used ", kernel.registers, " registers",
      kernel.sharedBytes ? concat(", ", kernel.sharedBytes, " bytes smem") : "",
      "\n");
}

static Status report(const Compilation &compiled, Request &request) {
  for (const std::string &entry : request.entries)
    if (std::ranges::count(compiled.kernels, entry,
                           &binary::KernelInfo::name) == 0)
      return usageFailure(concat("there is no entry point '", entry, "'"));
  request.warnings += compiled.warnings;
  for (const binary::KernelInfo &kernel : compiled.kernels) {
    if (request.isVerbose)
      printError(describe(kernel, request.options.target));
    std::string start = concat("coral-ptxas: warning: '", kernel.name, "' ");
    if (request.warnsOnSpills && kernel.spillBytes)
      request.warnings +=
          concat(start, "spills ", kernel.spillBytes, " bytes of registers\n");
    if (request.warnsOnStack && kernel.stackBytes)
      request.warnings +=
          concat(start, "uses ", kernel.stackBytes, " bytes of local memory\n");
  }
  if (request.isQuiet || request.warnings.empty())
    return {};
  printError(request.warnings);
  return request.failsOnWarnings
             ? inputFailure("--warning-as-error makes these warnings fatal")
             : Status();
}

static Status assemble(const std::string &path, Request &request) {
  CompileOptions &options = request.options;
  CORAL_TRY(checkOutputs(path, {request.output}));
  Result<OwnedBytes> file = readWholeFile(path);
  CORAL_TRY(file);
  std::string_view text = textOf(file->span());
  if (options.target.empty())
    if (Status taken = takeTarget(findDeclaredTarget(text), options); !taken)
      return usageFailure(
          concat("'", path, "' has no .target that Coral compiles for; with ",
                 "-arch, ", taken.failure().message));
  if (request.entries.size() == 1)
    options.import.entry = request.entries[0];
  if (!request.hasLines)
    options.switches.emplace_back("no-line-table");
  Result<Compilation> compiled =
      compile(path == "-" ? "<stdin>" : path, text, options);
  CORAL_TRY(compiled);
  if (text.find("vprintf") != text.npos &&
      textOf(compiled->bytes).find(debug::logVariable) != text.npos)
    request.warnings += "coral-ptxas: warning: 'printf' will print only if "
                        "Coral loads the cubin\n";
  CORAL_TRY(report(*compiled, request));
  return writeWholeFile(request.output, {compiled->bytes});
}

Status ptxasCommand(Words words) {
  CommandLine line("coral-ptxas", "FILE",
                   "Compiles PTX to a cubin, with the options of ptxas.\n");
  Request request;
  addOptions(line, request);
  std::vector<std::string> spelt;
  std::ranges::transform(words, std::back_inserter(spelt), toLongSpelling);
  if (std::ranges::count(spelt, "--version"))
    return printOut(concat("coral-ptxas: Coral's PTX assembler ", version(),
                           "\nReads the PTX of CUDA release 13.0, V13.0.0\n"));
  return line.run(
      std::vector<std::string_view>(spelt.begin(), spelt.end()),
      [&](const std::string &path) { return assemble(path, request); });
}

} // namespace coral::tools
