//===- GPUTarget.cpp - #coral.target as a compiler of gpu.module ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The module reaches the compiler as bitcode, through the C interface. So the
// host tool needs no back end, linker or front end of Coral's, and the
// compiler's LLVM options cannot disturb the tool's own.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "coral-c/Compiler.h"
#include "coral/Dialect/Attributes.h"
#include "coral/Integration/Integration.h"
#include "coral/Target/Common/Kernels.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;

namespace coral {

#define GEN_PASS_DEF_ATTACHTARGETPASS
#include "coral/Dialect/IntegrationPasses.h.inc"

namespace {

using Object = SmallVector<char, 0>;

/// `convert-gpu-to-nvvm` gives each external `func.func` a body that calls
/// `_mlir_ciface_<name>`. Coral's library has the plain names.
void unwrapLibraryFunctions(llvm::Module &module) {
  for (llvm::Function &callee : llvm::make_early_inc_range(module)) {
    StringRef name = callee.getName();
    if (!callee.isDeclaration() || !name.consume_front("_mlir_ciface_") ||
        !(name.starts_with("__coral_") || name.starts_with("__nv_")))
      continue;
    if (llvm::Function *wrapper = module.getFunction(name))
      wrapper->deleteBody();
    if (callee.use_empty())
      callee.eraseFromParent();
  }
}

/// `gpu.dynamic_shared_memory` lowers to the definition of an empty array,
/// which could lie on top of another variable. The waist has a declaration.
void declareDynamicSharedMemory(llvm::Module &module) {
  for (llvm::GlobalVariable &variable : module.globals()) {
    if (variable.getName().starts_with("__dynamic_shmem__") &&
        variable.getValueType()->isEmptyTy()) {
      variable.setInitializer(nullptr);
      variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

std::optional<Object> translateToBitcode(gpu::GPUModuleOp module,
                                         const gpu::TargetOptions &options) {
  // Translation takes default alignments from the layout, so it has to be the
  // waist's from the start.
  OwningOpRef<gpu::GPUModuleOp> copy = module.clone();
  Builder b(module.getContext());
  (*copy)->setDiscardableAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                              b.getStringAttr(waistDataLayout));
  (*copy)->setDiscardableAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                              b.getStringAttr(waistTriple));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(*copy, context, module.getName());
  if (!translated)
    return std::nullopt;
  unwrapLibraryFunctions(*translated);
  declareDynamicSharedMemory(*translated);
  if (auto inspect = options.getInitialLlvmIRCallback())
    inspect(*translated);
  Object bitcode;
  llvm::raw_svector_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*translated, stream);
  return bitcode;
}

/// The attribute's options, and then those of the pass, which prevail.
std::vector<std::string> getWords(ir::TargetAttr target,
                                  const gpu::TargetOptions &options) {
  std::vector<std::string> words{"--no-cache", "--language=llvm"};
  if (ArrayAttr own = target.getOptions())
    for (StringRef word : own.getAsValueRange<StringAttr>())
      words.push_back(word.str());
  auto tokens = options.tokenizeCmdOptions();
  llvm::append_range(words, tokens.second);
  if (options.getCompilationTarget() == gpu::CompilationTarget::Assembly)
    words.emplace_back("--emit=asm");
  return words;
}

std::optional<Object> compileBitcode(gpu::GPUModuleOp module, StringRef chip,
                                     ArrayRef<char> bitcode,
                                     ArrayRef<std::string> words) {
  auto list = llvm::map_to_vector(
      words, [](const std::string &word) { return word.c_str(); });
  list.push_back(nullptr);
  CoralCompilation *compiled = nullptr;
  CoralError *error =
      coralCompile(chip.str().c_str(), module.getName().str().c_str(),
                   bitcode.data(), bitcode.size(), list.data(), &compiled);
  llvm::scope_exit release([&] {
    coralErrorRelease(error);
    coralCompilationRelease(compiled);
  });
  if (error) {
    emitError(module.getLoc())
        << "Coral cannot compile this module for " << chip << ": "
        << StringRef(coralErrorMessage(error)).rtrim().str();
    return std::nullopt;
  }
  if (StringRef warnings = coralCompilationWarnings(compiled);
      !warnings.empty())
    emitWarning(module.getLoc()) << warnings.rtrim().str();
  const char *data = static_cast<const char *>(coralCompilationData(compiled));
  return Object(data, data + coralCompilationSize(compiled));
}

/// What labels an object. mlir-runner and mlir-translate load no plugins, so
/// they could not parse a #coral.target.
Attribute getStockTarget(ir::TargetAttr target) {
  MLIRContext *context = target.getContext();
  Attribute chip = StringAttr::get(context, target.getChip());
  return parseAttribute(llvm::formatv("#nvvm.target<chip = {0}>", chip).str(),
                        context);
}

struct TargetModel : gpu::TargetAttrInterface::FallbackModel<TargetModel> {
  std::optional<Object>
  serializeToObject(Attribute attribute, Operation *op,
                    const gpu::TargetOptions &options) const {
    auto module = dyn_cast<gpu::GPUModuleOp>(op);
    if (!module) {
      op->emitOpError("is not a gpu.module, which #coral.target compiles");
      return std::nullopt;
    }
    if (!options.getLibrariesToLink().empty()) {
      emitError(op->getLoc()) << "#coral.target links no libraries; Coral "
                                 "defines the functions of libdevice itself";
      return std::nullopt;
    }
    std::optional<Object> bitcode = translateToBitcode(module, options);
    gpu::CompilationTarget format = options.getCompilationTarget();
    if (!bitcode || format == gpu::CompilationTarget::Offload)
      return bitcode;
    auto target = cast<ir::TargetAttr>(attribute);
    std::optional<Object> object = compileBitcode(
        module, target.getChip(), *bitcode, getWords(target, options));
    if (auto inspect = options.getISACallback();
        inspect && object && format == gpu::CompilationTarget::Assembly)
      inspect(StringRef(object->data(), object->size()));
    return object;
  }

  Attribute createObject(Attribute attribute, Operation *, const Object &object,
                         const gpu::TargetOptions &options) const {
    gpu::CompilationTarget format = options.getCompilationTarget();
    // The pass's default. One target has no use for a fat binary.
    if (format == gpu::CompilationTarget::Fatbin)
      format = gpu::CompilationTarget::Binary;
    Builder b(attribute.getContext());
    NamedAttrList properties;
    properties.set("compiler", b.getStringAttr("coral"));
    if (StringRef section = options.getELFSection(); !section.empty())
      properties.set(gpu::elfSectionName, b.getStringAttr(section));
    return gpu::ObjectAttr::get(
        getStockTarget(cast<ir::TargetAttr>(attribute)), format,
        b.getStringAttr(StringRef(object.data(), object.size())),
        properties.getDictionary(b.getContext()));
  }
};

struct AttachTargetPass : impl::AttachTargetPassBase<AttachTargetPass> {
  using AttachTargetPassBase::AttachTargetPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    registerDialects(registry);
  }

  void runOnOperation() override {
    auto complain = [&] { return emitError(getOperation()->getLoc()); };
    llvm::Regex matcher(moduleMatcher.empty() ? ".*" : moduleMatcher.c_str());
    if (std::string problem; !matcher.isValid(problem)) {
      complain() << "'" << moduleMatcher.getValue()
                 << "' is no regular expression: " << problem;
      return signalPassFailure();
    }
    Builder b(&getContext());
    SmallVector<StringRef> words(codeOptions.begin(), codeOptions.end());
    auto target = ir::TargetAttr::getChecked(
        complain, &getContext(), StringRef(chip),
        words.empty() ? ArrayAttr() : b.getStrArrayAttr(words));
    if (!target)
      return signalPassFailure();
    getOperation()->walk([&](gpu::GPUModuleOp module) {
      SmallVector<Attribute> targets;
      if (ArrayAttr others = module.getTargetsAttr())
        llvm::append_range(targets, others);
      if (!matcher.match(module.getName()) ||
          llvm::is_contained(targets, target))
        return;
      targets.push_back(target);
      module.setTargetsAttr(b.getArrayAttr(targets));
    });
  }
};

} // namespace

void registerDialects(DialectRegistry &registry) {
  registry.insert<ir::CoralDialect>();
  registry.addExtension(+[](MLIRContext *context, ir::CoralDialect *) {
    ir::TargetAttr::attachInterface<TargetModel>(*context);
    context->getOrLoadDialect("nvvm");
  });
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

} // namespace coral
