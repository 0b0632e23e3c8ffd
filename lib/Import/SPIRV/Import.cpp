//===- Import.cpp - SPIR-V to the coral dialect ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/SPIRV/Import.h"

#include "Functions.h"
#include "Limits.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace coral;
using namespace coral::spirv;
using mlir::ModuleOp;
using mlir::OwningOpRef;

//===----------------------------------------------------------------------===//
// Entry points
//===----------------------------------------------------------------------===//

static StringRef getEntryName(const Instruction &entryPoint) {
  return entryPoint.getString(2);
}

static FailureOr<SmallVector<const Instruction *>>
selectEntryPoints(const Module &module, StringRef wanted) {
  SmallVector<const Instruction *> selected;
  SmallVector<StringRef> names;
  const Instruction *otherStage = nullptr;
  for (const Instruction *inst : module.getPreamble()) {
    if (inst->opcode != spv::OpEntryPoint)
      continue;
    bool matches = wanted.empty() || wanted == getEntryName(*inst);
    if (inst->operands[0] != spv::ExecutionModelGLCompute) {
      otherStage = matches ? inst : otherStage;
      continue;
    }
    names.push_back(getEntryName(*inst));
    if (matches)
      selected.push_back(inst);
  }
  if (!selected.empty())
    return selected;

  mlir::InFlightDiagnostic error = mlir::emitError(module.origin);
  if (otherStage)
    return error << "'" << getEntryName(*otherStage) << "' is a "
                 << Module::spell(spv::OpEntryPoint, {},
                                  {otherStage->operands[0], /*function=*/1,
                                   /*name=*/0})
                 << " entry point, and Coral takes only GLCompute ones";
  if (names.empty())
    return error << "the module has no compute entry point";
  return error << "no entry point is named '" << wanted << "'; the shader has "
               << llvm::join(names, ", ");
}

/// Whether Coral's code does what an execution mode asks for.
static bool isHonoured(const Instruction &mode) {
  switch (mode.operands[1]) {
  case spv::ExecutionModeLocalSize:
  case spv::ExecutionModeLocalSizeId:
  case spv::ExecutionModeDenormPreserve:
  case spv::ExecutionModeSignedZeroInfNanPreserve:
  case spv::ExecutionModeRoundingModeRTE:
  case spv::ExecutionModeSubgroupUniformControlFlowKHR:
  // These only govern derivatives, which are refused where they are used.
  case spv::ExecutionModeDerivativeGroupQuadsNV:
  case spv::ExecutionModeDerivativeGroupLinearNV:
    return true;
  default:
    return false;
  }
}

static FailureOr<SmallVector<int32_t, 3>>
getWorkgroupSize(const Globals &globals, ArrayRef<const Instruction *> modes,
                 Id sizeConstant, const Instruction &entryPoint) {
  std::optional<std::array<int64_t, 3>> size;
  for (const Instruction *mode : modes) {
    uint32_t kind = mode->operands[1];
    if (kind != spv::ExecutionModeLocalSize &&
        kind != spv::ExecutionModeLocalSizeId)
      continue;
    for (auto [axis, extent] : llvm::enumerate(size.emplace())) {
      uint32_t word = mode->operands[2 + axis];
      extent = kind == spv::ExecutionModeLocalSize
                   ? word
                   : globals.constants.getInteger(word);
    }
  }
  if (sizeConstant)
    for (auto [axis, extent] : llvm::enumerate(size.emplace()))
      extent = globals.constants.getInteger(sizeConstant, axis);

  mlir::Location origin = globals.module.origin;
  if (!size)
    return mlir::emitError(origin)
           << "the entry point '" << getEntryName(entryPoint)
           << "' has no workgroup size";
  if (llvm::any_of(*size, [](int64_t n) { return n < 1 || n > INT32_MAX; }))
    return mlir::emitError(origin)
           << "the entry point '" << getEntryName(entryPoint)
           << "' cannot have the workgroup size " << (*size)[0] << " x "
           << (*size)[1] << " x " << (*size)[2];
  return SmallVector<int32_t, 3>(size->begin(), size->end());
}

static LogicalResult importKernels(Globals &globals,
                                   ArrayRef<const Instruction *> entryPoints) {
  const Module &module = globals.module;
  llvm::DenseMap<Id, SmallVector<const Instruction *>> modes;
  // This constant overrules the size in every execution mode.
  Id sizeConstant = 0;
  for (const Instruction *inst : module.getPreamble()) {
    if (inst->opcode == spv::OpExecutionMode ||
        inst->opcode == spv::OpExecutionModeId)
      modes[inst->ids[0]].push_back(inst);
    else if (Constants::isDeclaration(*inst) &&
             module.getDecoration(inst->result, spv::DecorationBuiltIn) ==
                 spv::BuiltInWorkgroupSize)
      sizeConstant = inst->result;
  }

  Functions functions(globals);
  for (const Instruction *entryPoint : entryPoints) {
    ArrayRef<const Instruction *> own = modes[entryPoint->ids[0]];
    for (const Instruction *mode : own)
      if (!isHonoured(*mode))
        return module.emitError(*mode)
               << "the execution mode "
               << Module::spell(mode->opcode, 1, mode->operands.drop_front())
               << " is not supported";
    auto size = getWorkgroupSize(globals, own, sizeConstant, *entryPoint);
    if (failed(size))
      return failure();
    FailureOr<mlir::func::FuncOp> function = functions.importEntry(*entryPoint);
    if (failed(function))
      return failure();
    ir::KernelOp::create(globals.builder, function->getLoc(),
                         getEntryName(*entryPoint), function->getSymName(),
                         *size);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// Refuses the capabilities that change what a whole module means. Any other
/// only permits instructions or types, which are refused where they are used.
static LogicalResult checkCapabilities(const Module &module) {
  for (spv::Capability capability :
       {spv::CapabilityKernel, spv::CapabilityAddresses})
    if (module.hasCapability(capability))
      return mlir::emitError(module.origin)
             << "the capability "
             << Module::spell(spv::OpCapability, {}, capability)
             << " is not supported: this is SPIR-V for OpenCL, not for Vulkan";
  return success();
}

static OwningOpRef<ModuleOp> importModule(Module &module, bool trusted,
                                          bool strict,
                                          const ImportOptions &options) {
  if (failed(module.parse()) || failed(checkCapabilities(module)))
    return nullptr;
  auto entryPoints = selectEntryPoints(module, options.entry);
  if (failed(entryPoints))
    return nullptr;
  FailureOr<Validated> validated =
      trusted ? Validated::All : validate(module, strict);
  if (failed(validated))
    return nullptr;

  module.origin.getContext()->loadDialect<ir::CoralDialect>();
  OwningOpRef<ModuleOp> output = ModuleOp::create(module.origin);
  Globals globals(module, *output, options);
  if (failed(globals.declare()) || failed(importKernels(globals, *entryPoints)))
    return nullptr;
  // The importer has checked the branches, which leaves dominance.
  if (validated == Validated::AllButControlFlow &&
      failed(mlir::verify(*output)))
    return nullptr;
  return output;
}

static FailureOr<std::vector<uint32_t>> readWords(StringRef bytes,
                                                  mlir::Location origin) {
  if (bytes.size() > limits::moduleBytes)
    return mlir::emitError(origin, "the file has ")
           << bytes.size() << " bytes, but the limit is "
           << limits::moduleBytes;
  std::vector<uint32_t> words(bytes.size() / 4);
  llvm::copy(bytes.take_front(4 * words.size()),
             reinterpret_cast<char *>(words.data()));
  if (!words.empty() && words[0] == llvm::byteswap(spv::MagicNumber))
    for (uint32_t &word : words)
      word = llvm::byteswap(word);

  if (words.empty() || words[0] != spv::MagicNumber) {
    auto error = mlir::emitError(origin, "this is not a SPIR-V binary: ");
    if (bytes.contains("OpCapability"))
      return error << "it is assembly text; run spirv-as on it";
    return error << (bytes.empty() ? "the file is empty"
                                   : "it does not start with 0x07230203");
  }
  if (bytes.size() % 4)
    return mlir::emitError(origin, "the file has ")
           << bytes.size() << " bytes, but SPIR-V is made of words of 4";
  return words;
}

OwningOpRef<ModuleOp> coral::importSPIRV(llvm::SourceMgr &sources,
                                         mlir::MLIRContext &context,
                                         const ImportOptions &options) {
  const llvm::MemoryBuffer &file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  auto origin =
      mlir::FileLineColLoc::get(&context, file.getBufferIdentifier(), 0, 0);
  FailureOr<std::vector<uint32_t>> words = readWords(file.getBuffer(), origin);
  if (failed(words))
    return nullptr;
  Module module(std::move(*words), origin, /*locate=*/nullptr);
  return importModule(module, /*trusted=*/false, options.strict, options);
}

OwningOpRef<ModuleOp> coral::importSPIRV(GeneratedSPIRV generated,
                                         const ImportOptions &options) {
  Module module(std::move(generated.words), generated.origin, generated.locate);
  return importModule(module, generated.trusted, /*strict=*/false, options);
}
