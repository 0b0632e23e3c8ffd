//===- Explain.cpp - The commands that analyse a kernel -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"
#include "CompileOptions.h"
#include "Execution.h"
#include "Outputs.h"
#include "Viewer.h"

#include "coral/Binary/ELF.h"
#include "coral/Explain/Diff.h"
#include "coral/Explain/Explain.h"
#include "coral/Explain/Render.h"
#include "coral/Runtime/Profiling.h"
#include "coral/Support/File.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

namespace coral::tools {

using explain::Severity;

namespace {

/// What both commands are told about how to look at a kernel.
class Settings {
public:
  void addTo(CommandLine &line);
  /// `target` may be empty for a binary.
  Result<explain::Report> explainFile(const std::string &name,
                                      std::string_view bytes,
                                      std::string target) const;
  bool usesColour() const;

private:
  enum class Colour { Auto, Always, Never };

  Result<explain::Measurement> measure(std::string_view chip,
                                       binary::Bytes cubin) const;

  CompileOptions compile;
  RunOptions run;
  std::optional<explain::ExplainOptions::Roofs> roofs;
  Colour colour = Colour::Auto;
};

} // namespace

constexpr std::string_view defaultTarget = "sm_90";

void Settings::addTo(CommandLine &line) {
  line.addChoice("--color", "default: on a terminal, unless NO_COLOR is set",
                 colour,
                 {{"auto", Colour::Auto},
                  {"always", Colour::Always},
                  {"never", Colour::Never}});
  line.add("--roofs", "F32,F64,GB",
           "your card's peak GFLOP/s in f32 and f64, and its GB/s",
           [&](std::string_view text) -> Status {
             std::vector<double> peaks;
             for (std::string_view piece : splitAt(text, ','))
               peaks.push_back(parseDouble(piece).value_or(0));
             if (peaks.size() != 3 ||
                 !std::ranges::all_of(peaks, [](double peak) {
                   return peak >= 1e-3 && peak <= 1e9;
                 }))
               return usageFailure("expected three positive numbers");
             roofs = {peaks[0], peaks[1], peaks[2]};
             return {};
           });
  run.addEmulatedLaunchTo(line);
  addCompileOptions(line, compile);
}

bool Settings::usesColour() const {
  auto variable = [](const char *name) -> std::string_view {
    const char *value = std::getenv(name);
    return value ? value : "";
  };
  return colour == Colour::Auto
             ? isatty(STDOUT_FILENO) && variable("NO_COLOR").empty() &&
                   variable("TERM") != "dumb"
             : colour == Colour::Always;
}

Result<explain::Measurement> Settings::measure(std::string_view chip,
                                               binary::Bytes cubin) const {
  explain::Measurement measurement;
  Result<Sources> sources = readSources(run);
  CORAL_TRY(sources);
  auto device = runtime::openProfilingEmulator(chip, measurement.profile);
  CORAL_TRY(device);
  Result<Program> program = Program::ofBinary("the kernel", cubin);
  CORAL_TRY(program);
  auto execution =
      Execution::prepare(std::move(*device), *program, *sources, run);
  CORAL_TRY(execution);
  CORAL_TRY((*execution)->run());
  measurement.params = (*execution)->params();
  return measurement;
}

Result<explain::Report> Settings::explainFile(const std::string &name,
                                              std::string_view bytes,
                                              std::string target) const {
  if (!run.groups && !run.inputs.empty())
    return usageFailure("bindings are for a run in the emulator; give the "
                        "number of workgroups with --groups X[,Y,Z]");
  explain::ExplainOptions options{compile, run.block, run.dynamicSharedBytes,
                                  roofs};
  options.compile.target = std::move(target);
  Result<std::vector<uint8_t>> code =
      readMachineCode(name, bytesOf(bytes), options.compile);
  CORAL_TRY(code);
  if (!code->empty())
    bytes = textOf(*code);
  else if (options.compile.target.empty())
    options.compile.target = defaultTarget;
  options.compile.import.entry = run.entry;
  options.compile.import.requireOverrides = run.groups.has_value();
  if (run.groups)
    options.measure = [&](std::string_view chip, binary::Bytes cubin) {
      return measure(chip, cubin);
    };
  Result<explain::Explanation> result =
      explain::explain(name == "-" ? "<stdin>" : name, bytes, options);
  CORAL_TRY(result);
  printError(result->warnings);
  return std::move(result->report);
}

//===----------------------------------------------------------------------===//
// coral explain
//===----------------------------------------------------------------------===//

static Status checkFindings(const explain::Report &report, Severity least) {
  auto count = [&](const std::vector<explain::Finding> &findings) {
    return std::ranges::count_if(findings, [&](const auto &finding) {
      return finding.severity >= least;
    });
  };
  auto total = count(report.findings);
  for (const explain::KernelReport &kernel : report.kernels)
    total += count(kernel.findings);
  if (!total)
    return {};
  return inputFailure(concat(total,
                             total == 1 ? " finding is" : " findings are",
                             " at or above '", getName(least), "'"));
}

Status explainCommand(Words words) {
  CommandLine line("coral explain", "FILE",
                   "Shows what a kernel costs and what may be wrong with it, "
                   "without a GPU.\n"
                   "FILE is source in any language, or a binary.");
  Settings settings;
  std::string target, page;
  bool json = false, tui = false;
  std::optional<Severity> failOn;
  line.addHeading("Report");
  line.addString("--target", "TARGET", "default: sm_90, or a binary's own",
                 target);
  line.addFlag("--json", "print one JSON object, which 'coral diff' reads",
               json);
  line.addString("--html", "OUT", "also write one self-contained page", page);
  line.addFlag("--tui", "browse source, assembly and findings", tui);
  line.addChoice("--fail-on",
                 "exit with 1 after such a finding, or a worse one", failOn,
                 {{"note", Severity::Note},
                  {"warning", Severity::Warning},
                  {"error", Severity::Error}});
  settings.addTo(line);
  line.addEpilogue(R"(
Examples:
  coral explain step.wgsl --target sm_86
  coral explain step.wgsl --groups 4 --bind 0:0=in.npy --html step.html
)");

  return line.run(words, [&](const std::string &path) -> Status {
    if (json + tui + (page == "-") > 1)
      return usageFailure("choose one of --json, --tui and '--html -'");
    if (tui && (path == "-" || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)))
      return usageFailure("--tui needs a terminal for its input and output");
    CORAL_TRY(checkOutputs(path, {page}));
    Result<OwnedBytes> file = readWholeFile(path);
    CORAL_TRY(file);
    Result<explain::Report> report =
        settings.explainFile(path, textOf(file->span()), target);
    CORAL_TRY(report);
    if (!page.empty())
      CORAL_TRY(writeWholeFile(page, {bytesOf(renderHTML(*report))}));
    if (tui)
      CORAL_TRY(browse(*report, settings.usesColour()));
    else if (page != "-")
      CORAL_TRY(printOut(json ? renderJSON(*report)
                              : renderText(*report, settings.usesColour())));
    return failOn ? checkFindings(*report, *failOn) : Status();
  });
}

//===----------------------------------------------------------------------===//
// coral diff
//===----------------------------------------------------------------------===//

static Result<OwnedBytes> readRevision(const std::string &path,
                                       const std::string &revision) {
  using namespace llvm;
  ErrorOr<std::string> git = sys::findProgramByName("git");
  if (!git)
    return usageFailure("--git needs the program 'git'");
  SmallString<128> output, errors;
  if (sys::fs::createTemporaryFile("coral", "out", output))
    return inputFailure("cannot create a temporary file; set TMPDIR");
  FileRemover removeOutput(output);
  if (sys::fs::createTemporaryFile("coral", "err", errors))
    return inputFailure("cannot create a temporary file; set TMPDIR");
  FileRemover removeErrors(errors);

  StringRef folder = sys::path::parent_path(path);
  std::string object = revision + ":./" + sys::path::filename(path).str();
  if (sys::ExecuteAndWait(*git,
                          {"git", "-C", folder.empty() ? "." : folder,
                           "cat-file", "blob", "--end-of-options", object},
                          std::nullopt,
                          {StringRef(), output.str(), errors.str()}) == 0)
    return readWholeFile(output.str().str());
  Result<OwnedBytes> cause = readWholeFile(errors.str().str());
  return inputFailure(concat(
      "git cannot read '", path, "' at '", revision,
      "': ", cause ? StringRef(textOf(cause->span())).rtrim().str() : ""));
}

namespace {
struct Side {
  std::string path, label, target;
  OwnedBytes bytes;
  std::optional<explain::Summary> summary;

  std::string_view text() const { return textOf(bytes.span()); }
};
} // namespace

static Status summarise(std::array<Side, 2> &sides, const Settings &settings) {
  for (Side &side : sides) {
    if (!explain::isSavedReport(side.text()))
      continue;
    Result<explain::Summary> saved =
        explain::readSummary(side.label, side.text());
    CORAL_TRY(saved);
    if (!side.target.empty() && side.target != saved->target)
      return usageFailure(concat("'", side.label, "' is a report for ",
                                 saved->target, ", not ", side.target));
    side.summary = std::move(*saved);
  }
  for (Side &side : sides) {
    if (side.summary)
      continue;
    const Side &other = sides[&side == sides.data()];
    bool isBinary = binary::ElfFile::hasMagic(side.bytes.span()) ||
                    side.path.ends_with(".sass");
    Result<explain::Report> report =
        settings.explainFile(side.path, side.text(),
                             side.target.empty() && other.summary && !isBinary
                                 ? other.summary->target
                                 : side.target);
    CORAL_TRY(report);
    Result<explain::Summary> summary =
        explain::readSummary(side.label, renderJSON(*report));
    CORAL_TRY(summary);
    side.summary = std::move(*summary);
  }
  return {};
}

Status diffCommand(Words words) {
  CommandLine line(
      "coral diff", "A [B]",
      "Compares what 'coral explain' says of two sources, binaries "
      "or saved reports,\nof one source on two targets, or of a "
      "file and its earlier revision.");
  Settings settings;
  std::vector<std::string> targets;
  std::string revision;
  bool json = false, failOnRegression = false;
  double threshold = 5;
  line.addHeading("Comparison");
  line.add("--target", "T[,T]",
           "for both sides, or one for each; default: a report's, or sm_90",
           [&](std::string_view text) -> Status {
             for (std::string_view target : splitAt(text, ','))
               targets.emplace_back(target);
             if (targets.size() > 2 || std::ranges::count(targets, ""))
               return usageFailure("expected one or two targets in all");
             return {};
           });
  line.addString("--git", "REVISION", "compare A at that revision with A now",
                 revision);
  line.add("--threshold", "PERCENT",
           "a smaller change is neither better nor worse; default: 5",
           [&](std::string_view text) -> Status {
             threshold = parseDouble(text).value_or(-1);
             return threshold >= 0
                        ? Status()
                        : usageFailure("expected a number from 0 up");
           });
  line.addFlag("--fail-on-regression",
               "exit with 1 if a figure is worse, or a warning or error is new",
               failOnRegression);
  line.addFlag("--json", "print one JSON object", json);
  settings.addTo(line);
  line.addEpilogue(R"(
Examples:
  coral diff old.wgsl new.wgsl
  coral diff step.wgsl --target sm_86,gfx1100
  coral diff step.wgsl --git HEAD --fail-on-regression
)");

  return line.run(words, 1, 2, [&](CommandLine::Operands paths) -> Status {
    if (paths.size() == 2 && !revision.empty())
      return usageFailure("--git compares one file with its own past");
    if (paths.size() == 1 && revision.empty() && targets.size() < 2)
      return usageFailure(
          "give a second file, a second --target, or --git REVISION");
    std::array<Side, 2> sides;
    for (size_t i = 0; i < sides.size(); ++i) {
      Side &side = sides[i];
      side.path = side.label = i ? paths.back() : paths.front();
      if (!targets.empty())
        side.target = i ? targets.back() : targets.front();
      bool isPast = !i && !revision.empty();
      if (isPast)
        side.label += " at " + revision;
      Result<OwnedBytes> bytes = isPast ? readRevision(side.path, revision)
                                 : i && side.label == sides[0].label
                                     ? OwnedBytes::copyOf(sides[0].bytes.span())
                                     : readWholeFile(side.path);
      CORAL_TRY(bytes);
      side.bytes = std::move(*bytes);
    }
    CORAL_TRY(summarise(sides, settings));

    const explain::Summary &before = *sides[0].summary,
                           &after = *sides[1].summary;
    explain::Difference difference = compare(before, after, threshold / 100);
    CORAL_TRY(printOut(
        json ? renderJSON(before, after, difference)
             : renderText(before, after, difference, settings.usesColour())));
    if (failOnRegression && difference.regressions)
      return inputFailure("B is worse than A");
    return {};
  });
}

} // namespace coral::tools
