//===- SASSTarget.cpp - From a module to a cubin --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/SASS/SASSTarget.h"
#include "Control/Listing.h"
#include "Pipeline.h"
#include "Prepare/PrepareModule.h"
#include "Select/Select.h"
#include "coral/Binary/Assembly.h"
#include "coral/ISA/Encoding.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace coral;
using namespace coral::sass;

namespace {

class ModuleCompiler {
public:
  ModuleCompiler(const isa::Chip &chip, const Options &options)
      : chip(chip), options(options), data(cubin),
        pipeline(chip, this->options, data) {
    cubin.sm = chip.sm;
  }

  Status addKernel(llvm::Function &function, binary::KernelInfo &info);
  Status addVariables(const llvm::Module &module) {
    return data.addVisibleVariables(module);
  }

  binary::Cubin cubin;

private:
  Result<Routine> compile(llvm::Function &function, binary::KernelInfo *kernel);

  const isa::Chip &chip;
  Options options;
  ModuleData data;
  Pipeline pipeline;
  llvm::DenseMap<const llvm::Function *, uint32_t> subroutines;
  /// A recursive call finds its callee here, but not among the subroutines.
  llvm::SmallPtrSet<const llvm::Function *, 8> started;
};

} // namespace

Result<Routine> ModuleCompiler::compile(llvm::Function &function,
                                        binary::KernelInfo *kernel) {
  SelectionContext context{chip, data, subroutines, 0, kernel};
  for (llvm::Instruction &inst : llvm::instructions(function)) {
    auto *call = llvm::dyn_cast<llvm::CallInst>(&inst);
    llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || callee->isDeclaration())
      continue;
    if (started.insert(callee).second) {
      Result<Routine> routine = compile(*callee, nullptr);
      CORAL_TRY(routine);
      subroutines[callee] = pipeline.subroutines.size();
      pipeline.subroutines.push_back(std::move(*routine));
    }
    if (auto found = subroutines.find(callee); found != subroutines.end())
      context.calleeFrameBytes =
          std::max(context.calleeFrameBytes,
                   pipeline.subroutines[found->second].frameBytes);
  }
  Result<Function> selected = selectFunction(function, context);
  CORAL_TRY(selected);
  return pipeline.compile(std::move(*selected), kernel);
}

/// The most registers that CUDA's launch bounds leave a kernel.
static unsigned getRegisterLimit(const llvm::Function &kernel,
                                 const isa::Chip &chip) {
  constexpr unsigned leastRegisters = 24;
  auto multiply = [&](llvm::StringRef attribute, unsigned most) {
    uint64_t product = 1;
    for (llvm::StringRef text :
         llvm::split(kernel.getFnAttribute(attribute).getValueAsString(), ','))
      if (unsigned factor; llvm::to_integer(text, factor) && factor)
        product = std::min<uint64_t>(product * factor, most);
    return unsigned(product);
  };
  unsigned warps = llvm::divideCeil(
      std::max(multiply("nvvm.maxntid", chip.maxThreadsPerBlock),
               multiply("nvvm.reqntid", chip.maxThreadsPerBlock)),
      isa::warpSize);
  // ptxas too ignores a number of blocks that cannot be resident.
  if (unsigned all = warps * multiply("nvvm.minctasm", chip.maxBlocks);
      all <= chip.maxWarps)
    warps = all;
  unsigned limit = std::min(chip.getRegisterBudget(warps), chip.maxRegisters);
  if (kernel.hasFnAttribute("nvvm.maxnreg"))
    limit = std::min(limit, multiply("nvvm.maxnreg", chip.maxRegisters));
  return std::max(limit, leastRegisters);
}

Status ModuleCompiler::addKernel(llvm::Function &function,
                                 binary::KernelInfo &info) {
  if (info.paramBytes > chip.maxParamBytes)
    return inputFailure(llvm::formatv(
        "the parameters of '{0}' take {1} bytes, but {2} allows {3}", info.name,
        info.paramBytes, chip.name, chip.maxParamBytes));
  info.sharedBytes = 0;
  llvm::SaveAndRestore limit(
      options.maxRegisters,
      std::min(options.maxRegisters ? options.maxRegisters : UINT_MAX,
               getRegisterLimit(function, chip)));
  Result<Routine> routine = compile(function, &info);
  CORAL_TRY(routine);
  if (routine->frameBytes > mostStackBytes)
    return inputFailure(llvm::formatv(
        "'{0}' needs {1} bytes of stack, but an invocation has {2}", info.name,
        routine->frameBytes, mostStackBytes));
  info.registers =
      std::max(routine->registers, stackRegister + 1) + chip.reservedRegisters;
  info.stackBytes = routine->frameBytes;
  info.spillBytes = routine->spillBytes;

  binary::CubinKernel &kernel =
      cubin.kernels.emplace_back(binary::CubinKernel{info});
  std::vector<isa::Instruction> code;
  SourceLine last;
  for (const AssemblyLine &line : link(*routine, pipeline.subroutines)) {
    if (options.lineTable && line.source.line &&
        std::exchange(last, line.source) != line.source)
      kernel.lines.push_back({uint32_t(code.size() * isa::instructionBytes),
                              last.file, last.line});
    code.push_back(line.instruction);
  }
  setControlCodes(code, chip.timing, options.fullWaits);
  Result<std::vector<uint8_t>> bytes = isa::encode(chip, code);
  CORAL_TRY(bytes);
  kernel.code = std::move(*bytes);
  return {};
}

Result<TargetOutput>
coral::compileToSASS(llvm::Module &module,
                     std::vector<binary::KernelInfo> kernels,
                     const TargetOptions &target) {
  const isa::Chip *chip = isa::findChip(target.chip);
  if (!chip)
    return usageFailure("the SASS back end does not know '" + target.chip +
                        "'");
  Result<Options> options = Options::parse(target);
  CORAL_TRY(options);
  CORAL_TRY(prepareModule(module, kernels, *chip, *options));
  if (options->printAfter.contains("prepare"))
    llvm::errs() << module;

  ModuleCompiler compiler(*chip, *options);
  // Before any literal, as they may fill the constant bank.
  CORAL_TRY(compiler.addVariables(module));
  for (binary::KernelInfo &kernel : kernels)
    CORAL_TRY(compiler.addKernel(*module.getFunction(kernel.symbol), kernel));
  if (target.assembly) {
    std::string text = binary::disassemble(compiler.cubin);
    return TargetOutput{{text.begin(), text.end()}, std::move(kernels)};
  }
  Result<std::vector<uint8_t>> bytes = binary::writeCubin(compiler.cubin);
  CORAL_TRY(bytes);
  return TargetOutput{std::move(*bytes), std::move(kernels)};
}
