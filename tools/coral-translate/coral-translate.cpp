//===- coral-translate.cpp - Into and out of MLIR -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Compiler/Compiler.h"

#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace coral;

namespace {

enum class Action {
  ImportWGSL,
  ImportGLSL,
  ImportSPIRV,
  ImportPTX,
  ToWaist,
  ToBinary
};

cl::OptionCategory category("Coral options");
cl::opt<Action> action(
    cl::desc("The translation:"), cl::cat(category),
    cl::values(
        clEnumValN(Action::ImportWGSL, "import-wgsl", "WGSL to MLIR"),
        clEnumValN(Action::ImportGLSL, "import-glsl", "GLSL to MLIR"),
        clEnumValN(Action::ImportSPIRV, "import-spirv", "SPIR-V to MLIR"),
        clEnumValN(Action::ImportPTX, "import-ptx", "PTX to LLVM IR"),
        clEnumValN(Action::ToWaist, "to-waist", "MLIR to unoptimised LLVM IR"),
        clEnumValN(Action::ToBinary, "to-binary", "MLIR to a binary")));
cl::opt<std::string> input(cl::Positional, cl::desc("<input>"), cl::init("-"),
                           cl::cat(category));
cl::opt<std::string> output("o", cl::desc("The output file"), cl::init("-"),
                            cl::cat(category));
cl::opt<std::string> target("target", cl::desc("The target of --to-binary"),
                            cl::cat(category));
cl::list<std::string> switches("switch",
                               cl::desc("As for 'coral compile': wave=64"),
                               cl::cat(category));
cl::opt<std::string> entry("entry", cl::desc("The one entry point to keep"),
                           cl::cat(category));
cl::list<std::string> overrides("override", cl::desc("Sets an override"),
                                cl::value_desc("name=value"),
                                cl::cat(category));
cl::opt<bool> strict("strict",
                     cl::desc("Refuse what the specification forbids"),
                     cl::cat(category));
cl::list<std::string> defines("D", cl::Prefix, cl::desc("Defines a GLSL macro"),
                              cl::value_desc("name[=value]"),
                              cl::cat(category));
cl::list<std::string> includeDirs("I", cl::Prefix,
                                  cl::desc("A folder for GLSL's #include"),
                                  cl::cat(category));

std::vector<ImportOptions::Definition>
splitDefinitions(const std::vector<std::string> &list, StringRef absent) {
  std::vector<ImportOptions::Definition> definitions;
  for (StringRef item : list) {
    auto [name, value] = item.split('=');
    definitions.emplace_back(name, item.contains('=') ? value : absent);
  }
  return definitions;
}

CompileOptions getOptions() {
  CompileOptions options{.target = target};
  options.switches = *&switches;
  options.import = {entry, splitDefinitions(*&overrides, ""), strict,
                    splitDefinitions(*&defines, "1"), *&includeDirs};
  options.language = action == Action::ImportWGSL    ? Language::WGSL
                     : action == Action::ImportGLSL  ? Language::GLSL
                     : action == Action::ImportSPIRV ? Language::SPIRV
                     : action == Action::ImportPTX   ? Language::PTX
                                                     : Language::MLIR;
  options.emit = action == Action::ToBinary ? EmitKind::Binary
                 : action == Action::ToWaist || action == Action::ImportPTX
                     ? EmitKind::Waist
                     : EmitKind::MLIR;
  return options;
}

int complain(FailureKind kind, const Twine &message) {
  errs() << "coral-translate: error: " << message << '\n';
  return static_cast<int>(kind);
}

} // namespace

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  mlir::registerAsmPrinterCLOptions();
  cl::HideUnrelatedOptions(category);
  if (!cl::ParseCommandLineOptions(argc, argv, "Coral's translator\n", &errs()))
    return static_cast<int>(FailureKind::Usage);

  // With cl::Required, LLVM repeats its complaint and names no choice.
  if (!action.getNumOccurrences())
    return complain(FailureKind::Usage,
                    "choose a translation, such as --import-wgsl; see --help");

  auto source = MemoryBuffer::getFileOrSTDIN(input);
  if (!source)
    return complain(FailureKind::Input, "cannot read '" + input + "': " +
                                            source.getError().message());
  // Linking for `cpu` resets every option.
  std::string path = output;
  Result<Compilation> result = compile((*source)->getBufferIdentifier(),
                                       (*source)->getBuffer(), getOptions());
  if (!result && result.failure().kind != FailureKind::Input)
    return complain(result.failure().kind, result.failure().message);
  if (!result) {
    errs() << result.failure().message << '\n';
    return static_cast<int>(FailureKind::Input);
  }
  errs() << result->warnings;
  if (Error error = writeToOutput(path, [&](raw_ostream &os) {
        os << toStringRef(result->bytes);
        return Error::success();
      }))
    return complain(FailureKind::Input, toString(std::move(error)));
  return 0;
}
