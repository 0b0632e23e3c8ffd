//===- ModuleLowering.cpp - What the kernels of a module share ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleLowering.h"

#include "coral/Target/Common/Kernels.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

using LLVM::LLVMDialect;

/// Half of the bank, which leaves room for the back end's own constants.
static constexpr uint64_t maxConstantBankBytes = 32 * 1024;

unsigned getVariableAlignment(uint64_t size, unsigned declared) {
  return std::max<uint64_t>(declared,
                            llvm::bit_floor(std::min<uint64_t>(size, 16)));
}

/// A name that ELF, PTX and C all accept, and that no other symbol has.
std::string ModuleLowering::claimSymbol(StringRef name) {
  std::string base;
  if (name.empty() || llvm::isDigit(name[0]) || name.starts_with("_"))
    base = "k";
  for (char c : name)
    base += llvm::isAlnum(c) || c == '_' ? std::string(1, c)
                                         : "_" + llvm::toHex(StringRef(&c, 1));
  std::string symbol = base;
  for (size_t n = takenSymbols.size(); !takenSymbols.insert(symbol).second; ++n)
    symbol = base + "_" + std::to_string(n);
  return symbol;
}

LLVM::DISubprogramAttr ModuleLowering::createSubprogram(Location loc,
                                                        StringRef name) {
  MLIRContext *context = b.getContext();
  auto place = loc->findInstanceOf<FileLineColLoc>();
  auto file = LLVM::DIFileAttr::get(
      context, place ? place.getFilename().getValue() : "<unknown>", "");
  if (!compileUnit)
    compileUnit = LLVM::DICompileUnitAttr::get(
        DistinctAttr::create(b.getUnitAttr()), llvm::dwarf::DW_LANG_C, file,
        b.getStringAttr("Coral"), /*isOptimized=*/true,
        LLVM::DIEmissionKind::LineTablesOnly);
  unsigned line = place ? place.getLine() : 0;
  return LLVM::DISubprogramAttr::get(
      context, DistinctAttr::create(b.getUnitAttr()), compileUnit, file,
      b.getStringAttr(name), /*linkageName=*/nullptr, file, line, line,
      LLVM::DISubprogramFlags::Definition | LLVM::DISubprogramFlags::Optimized,
      LLVM::DISubroutineTypeAttr::get(context, llvm::dwarf::DW_CC_normal, {}),
      {}, {});
}

static DictionaryAttr getParamAttrs(Builder &b, const binary::Param &param,
                                    const KernelInterface &interface) {
  NamedAttrList attrs;
  attrs.set(LLVMDialect::getNoUndefAttrName(), b.getUnitAttr());
  if (param.kind == binary::ParamKind::Size)
    return attrs.getDictionary(b.getContext());

  const BindingUse &use = interface.getUse(param);
  attrs.set(LLVMDialect::getAlignAttrName(),
            b.getI64IntegerAttr(binary::bindingAlignment));
  if (use.isPassedByValue)
    attrs.set(LLVMDialect::getByValAttrName(),
              TypeAttr::get(LLVM::LLVMArrayType::get(b.getI8Type(),
                                                     use.binding.leastBytes)));
  else if (interface.isExclusive(use))
    attrs.set(LLVMDialect::getNoAliasAttrName(), b.getUnitAttr());
  if (!use.isWritten && (use.isPassedByValue || interface.isExclusive(use)))
    attrs.set(LLVMDialect::getReadonlyAttrName(), b.getUnitAttr());
  return attrs.getDictionary(b.getContext());
}

LLVM::LLVMFuncOp
ModuleLowering::createKernel(FlatFunction flat,
                             const KernelInterface &interface) {
  MLIRContext *context = b.getContext();
  const binary::KernelInfo &info = interface.getInfo();
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> attrs;
  for (const binary::Param &param : info.params) {
    if (param.kind == binary::ParamKind::Size)
      types.push_back(b.getI64Type());
    else
      types.push_back(LLVM::LLVMPointerType::get(
          context, param.kind == binary::ParamKind::Value ? Local : Global));
    attrs.push_back(getParamAttrs(b, param, interface));
  }

  std::string symbol = claimSymbol(info.name);
  Location loc = flat.function.getLoc();
  auto kernel = LLVM::LLVMFuncOp::create(
      b, FusedLoc::get({loc}, createSubprogram(loc, symbol), context), symbol,
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), types),
      LLVM::Linkage::External, /*dsoLocal=*/false, LLVM::CConv::PTX_Kernel,
      /*comdat=*/{}, /*attrs=*/{}, attrs);
  kernel.setConvergent(true);
  kernel.setNoUnwind(true);
  WorkgroupSize size = getWorkgroupSize(flat.kernel);
  std::string sizes = llvm::formatv("{0},{1},{2}", size[0], size[1], size[2]);
  kernel.setPassthroughAttr(b.getArrayAttr(
      {b.getStrArrayAttr({"nvvm.reqntid", sizes}),
       b.getStrArrayAttr({kernelAttrName, encodeKernel(info)})}));
  return kernel;
}

LLVM::GlobalOp ModuleLowering::getWorkgroupVariable(ir::GlobalOp variable) {
  Operation *&global = declarations[{variable, Shared}];
  if (!global)
    global = LLVM::GlobalOp::create(
        b, variable.getLoc(),
        LLVM::LLVMArrayType::get(b.getI8Type(), variable.getSize()),
        /*isConstant=*/false, LLVM::Linkage::Internal,
        claimSymbol(("workgroup_" + variable.getSymName()).str()), Attribute(),
        getVariableAlignment(variable.getSize(), variable.getAlignment()),
        Shared);
  return cast<LLVM::GlobalOp>(global);
}

LLVM::GlobalOp ModuleLowering::getTable(TableOp table, bool wantsConstantBank) {
  ArrayRef<int8_t> bytes = table.getBytes();
  bool fits = declarations.contains({table, ConstantBank}) ||
              constantBankBytes + bytes.size() <= maxConstantBankBytes;
  AddressSpace space = wantsConstantBank && fits ? ConstantBank : Global;
  Operation *&global = declarations[{table, space}];
  if (global)
    return cast<LLVM::GlobalOp>(global);
  if (space == ConstantBank)
    constantBankBytes += llvm::alignTo(bytes.size(), 16);
  auto result = LLVM::GlobalOp::create(
      b, table.getLoc(), LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Internal,
      claimSymbol(("table_" + table.getSymName()).str()),
      b.getStringAttr(StringRef(reinterpret_cast<const char *>(bytes.data()),
                                bytes.size())),
      /*alignment=*/16, space);
  global = result;
  return result;
}

LLVM::LLVMFuncOp ModuleLowering::getDeclaration(func::FuncOp function) {
  Operation *&declaration = declarations[{function, 0}];
  if (!declaration)
    declaration = LLVM::LLVMFuncOp::create(
        b, function.getLoc(), function.getName(),
        LLVM::LLVMFunctionType::get(function.getResultTypes()[0],
                                    function.getArgumentTypes()));
  return cast<LLVM::LLVMFuncOp>(declaration);
}

void ModuleLowering::commit() {
  auto module = cast<ModuleOp>(symbols.getOp());
  module.getBody()->clear();
  module.getBody()->getOperations().splice(module.end(),
                                           lowered.getOperations());
  module->removeAttr(flatAttrName);
  module->setAttr(LLVMDialect::getTargetTripleAttrName(),
                  b.getStringAttr(waistTriple));
  module->setAttr(LLVMDialect::getDataLayoutAttrName(),
                  b.getStringAttr(waistDataLayout));
}

} // namespace coral::conversion
