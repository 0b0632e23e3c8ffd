//===- Import.cpp - A PTX module to LLVM IR -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/PTX/Import.h"
#include "Emitter.h"

#include "coral/Target/Common/Kernels.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DIBuilder.h"

using namespace llvm;

namespace coral::ptx {

/// The type of a function that every device provides; else null.
static FunctionType *getSystemCall(StringRef name, LLVMContext &context) {
  Type *pointer = PointerType::getUnqual(context),
       *word = Type::getInt32Ty(context);
  if (name == "vprintf")
    return FunctionType::get(word, {pointer, pointer}, false);
  if (name == "__assertfail")
    return FunctionType::get(
        Type::getVoidTy(context),
        {pointer, pointer, word, pointer, Type::getInt64Ty(context)}, false);
  return nullptr;
}

void Emitter::requireDefinition(const Operand &operand, GlobalValue &global) {
  // What inline assembly names is checked with the rest of its module.
  if (!continuation && global.hasExternalLinkage() && global.isDeclaration() &&
      global.getAddressSpace() != getAddressSpace(Space::Shared) &&
      !getSystemCall(global.getName(), getContext()))
    fail(operand.location,
         "'" + operand.name +
             "' is declared but not defined; Coral does not link PTX modules");
}

namespace {

class Importer {
public:
  Importer(const Program &program, StringRef fileName, Module &module)
      : program(program), module(module), context(module.getContext()),
        debug(module), file(debug.createFile(fileName, "")) {}

  std::optional<Diagnostic> run(StringRef entry);

private:
  bool isNew(StringRef name, Location location);
  void declare(const Variable &variable);
  void declare(const Routine &routine);
  void declare(const Alias &alias);
  void applyDirectives(const Routine &routine, Function &function);
  void define(const Routine &routine, Function &function);
  void defineReached(const Routine &kernel);

  const Program &program;
  Module &module;
  LLVMContext &context;
  DIBuilder debug;
  DIFile *file;
  Faults faults;
  SmallVector<Function *> kernels;
};

} // namespace

bool Importer::isNew(StringRef name, Location location) {
  if (module.getNamedValue(name))
    faults.add(location, "'" + name + "' is already defined");
  return !faults.first;
}

void Importer::declare(const Variable &variable) {
  if (!is_contained({Space::Global, Space::Const, Space::Shared},
                    variable.space) ||
      variable.count)
    faults.add(variable.location,
               "outside functions, only single '.global', '.const' and "
               "'.shared' variables are supported");
  else if (!(variable.isExtern && module.getNamedGlobal(variable.name)) &&
           isNew(variable.name, variable.location))
    declareGlobal(variable, variable.name, module, faults);
}

void Importer::declare(const Routine &routine) {
  if ((!routine.body && module.getNamedValue(routine.name)) ||
      !isNew(routine.name, routine.location))
    return;
  CallShape shape = CallShape::of(routine.signature, context);
  if (FunctionType *known =
          routine.body ? nullptr : getSystemCall(routine.name, context))
    shape = {known};
  Function *function =
      Function::Create(shape.type,
                       routine.body ? GlobalValue::InternalLinkage
                                    : GlobalValue::ExternalLinkage,
                       routine.name, module);
  function->setAttributes(shape.attributes);
  function->setConvergent();
  function->setDoesNotThrow();
  if (routine.isEntry) {
    function->setCallingConv(CallingConv::PTX_Kernel);
    function->setLinkage(GlobalValue::ExternalLinkage);
    applyDirectives(routine, *function);
  }
}

void Importer::declare(const Alias &alias) {
  Function *target = module.getFunction(alias.target);
  if (!target || !target->hasInternalLinkage())
    faults.add(alias.location,
               "'" + alias.target +
                   "' is not a '.func' that this module defines");
  else if (isNew(alias.name, alias.location))
    GlobalAlias::create(GlobalValue::InternalLinkage, alias.name, target);
}

void Importer::applyDirectives(const Routine &routine, Function &function) {
  for (auto &[name, numbers] : routine.directives) {
    bool isSize = name == "reqntid" || name == "maxntid";
    if (name.contains("cluster"))
      faults.add(routine.location,
                 "'." + name + "' is not supported: Coral has no clusters");
    else if (!isSize && name != "maxnreg" && name != "minnctapersm")
      continue;
    if (numbers.empty() || is_contained(numbers, 0) ||
        (!isSize && numbers.size() > 1))
      faults.add(routine.location, "'." + name + "' needs " +
                                       (isSize ? "one to three positive numbers"
                                               : "a positive number"));
    function.addFnAttr(
        name == "minnctapersm" ? "nvvm.minctasm" : "nvvm." + name.str(),
        join(map_to_vector(numbers,
                           [](uint32_t number) { return utostr(number); }),
             ","));
  }
}

void Importer::define(const Routine &routine, Function &function) {
  unsigned line = routine.location.line;
  DISubprogram *subprogram = debug.createFunction(
      file, routine.name, "", file, line,
      debug.createSubroutineType(debug.getOrCreateTypeArray({})), line,
      DINode::FlagZero,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
  function.setSubprogram(subprogram);
  std::map<unsigned, DIScope *> scopes;
  Emitter emitter(function, faults);
  emitter.lowerBody(routine, [&](const Instr &instr) -> DebugLoc {
    auto source = instr.origin ? program.files.find(instr.origin->file)
                               : program.files.end();
    if (source == program.files.end())
      return DILocation::get(context, instr.location.line,
                             instr.location.column, subprogram);
    DIScope *&scope = scopes[source->first];
    if (!scope)
      scope = debug.createLexicalBlockFile(
          subprogram, debug.createFile(source->second, ""));
    return DILocation::get(context, instr.origin->location.line,
                           instr.origin->location.column, scope);
  });
  if (faults.first)
    return;
  emitter.finish();
  if (routine.isEntry)
    kernels.push_back(&function);
}

void Importer::defineReached(const Routine &kernel) {
  for (bool changed = true; std::exchange(changed, false) && !faults.first;)
    for (const Routine &routine : reverse(program.routines)) {
      Function *function = module.getFunction(routine.name);
      if (routine.body && function->empty() && !faults.first &&
          (&routine == &kernel || !function->use_empty())) {
        define(routine, *function);
        changed = true;
      }
    }
}

std::optional<Diagnostic> Importer::run(StringRef entry) {
  debug.createCompileUnit(dwarf::DW_LANG_C, file, "coral", true, "", 0, "",
                          DICompileUnit::LineTablesOnly);
  module.addModuleFlag(Module::Warning, "Debug Info Version",
                       DEBUG_METADATA_VERSION);
  // Definitions come first, so that a declaration finds its own.
  for (bool isDefinition : {true, false}) {
    for (const Variable &variable : program.variables)
      if (variable.isExtern != isDefinition)
        declare(variable);
    for (const Routine &routine : program.routines)
      if (routine.body.has_value() == isDefinition)
        declare(routine);
    if (isDefinition)
      for (const Alias &alias : program.aliases)
        declare(alias);
  }
  for (const Variable &variable : program.variables)
    if (!faults.first && !variable.isExtern)
      initializeGlobal(variable, *module.getNamedGlobal(variable.name), faults);
  auto kernel = find_if(program.routines, [&](const Routine &routine) {
    return routine.isEntry && routine.body && routine.name == entry;
  });
  if (kernel != program.routines.end())
    defineReached(*kernel);
  else
    for (const Routine &routine : program.routines)
      if (!faults.first && routine.body)
        define(routine, *module.getFunction(routine.name));
  debug.finalize();
  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  if (!faults.first)
    for_each(kernels, [](Function *kernel) { typeParameters(*kernel); });
  for (Function &function : make_early_inc_range(module))
    if (function.empty() && function.use_empty())
      function.eraseFromParent();
  return faults.first;
}

std::unique_ptr<Module> importProgram(const Program &program,
                                      StringRef fileName, StringRef entry,
                                      LLVMContext &context, Diagnostic &error) {
  auto module = std::make_unique<Module>(fileName, context);
  module->setTargetTriple(Triple(waistTriple));
  module->setDataLayout(waistDataLayout);
  std::optional<Diagnostic> fault =
      Importer(program, fileName, *module).run(entry);
  if (!fault)
    return module;
  error = std::move(*fault);
  return nullptr;
}

} // namespace coral::ptx
