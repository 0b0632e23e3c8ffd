//===- coral-sass-opt.cpp - Runs single passes of the SASS back end -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandLine.h"
#include "IR/Text.h"
#include "Pipeline.h"

#include "coral/Optimizer/Optimizer.h"
#include "coral/Support/File.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace coral;
using namespace coral::tools;

static Status runOnLLVM(const std::string &path, const std::string &text,
                        const std::string &passes) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module =
      llvm::parseAssembly({text, path}, problem, context);
  std::string printed;
  llvm::raw_string_ostream os(printed);
  if (!module) {
    problem.print(nullptr, os, /*ShowColors=*/false);
    return inputFailure(printed);
  }
  CORAL_TRY(runPasses(*module, passes));
  os << *module;
  return printOut(printed);
}

static Status runOnMachineIR(const std::string &path, const std::string &text,
                             const std::string &passes,
                             const TargetOptions &target) {
  const isa::Chip *chip = isa::findChip(target.chip);
  if (!chip)
    return usageFailure("unknown target '" + target.chip + "'");
  Result<sass::Options> options = sass::Options::parse(target);
  CORAL_TRY(options);
  Result<std::vector<sass::Function>> functions =
      sass::parseFunctions(text, path);
  CORAL_TRY(functions);

  binary::Cubin cubin;
  sass::ModuleData data(cubin);
  sass::Pipeline pipeline(*chip, *options, data);
  std::string printed;
  llvm::raw_string_ostream os(printed);
  for (sass::Function &function : *functions) {
    function.chip = chip;
    CORAL_TRY(sass::verify(function, /*legal=*/false));
    for (std::string_view pass : splitAt(passes, ',')) {
      if (!pass.empty())
        CORAL_TRY(pipeline.runPass(pass, function));
      CORAL_TRY(sass::verify(function, /*legal=*/pass == "legalize"));
    }
    sass::print(os, function);
  }
  return printOut(printed);
}

int main(int argc, char **argv) {
  CommandLine line("coral-sass-opt", "FILE",
                   "Verifies machine IR, or LLVM IR in a .ll file, runs passes "
                   "on it, and prints it.");
  TargetOptions target{.chip = "sm_90"};
  std::string passes;
  line.addString("--passes", "NAME,...", "the passes, in order", passes);
  line.addString("--target", "sm_NN", "default: sm_90", target.chip);
  line.add("--switch", "NAME[=VALUE]", "as for coral compile",
           [&](std::string_view text) {
             target.switches.emplace_back(text);
             return Status();
           });
  std::vector<std::string_view> words(argv + 1, argv + argc);
  exitWith("coral-sass-opt",
           line.run(words, [&](const std::string &path) -> Status {
             Result<OwnedBytes> file = readWholeFile(path);
             CORAL_TRY(file);
             std::string text(textOf(file->span()));
             return path.ends_with(".ll")
                        ? runOnLLVM(path, text, passes)
                        : runOnMachineIR(path, text, passes, target);
           }));
}
