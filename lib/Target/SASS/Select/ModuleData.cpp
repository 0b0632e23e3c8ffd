//===- ModuleData.cpp - The constants and tables of a cubin ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Select/ModuleData.h"
#include "coral/Optimizer/MemoryAccess.h"
#include "coral/Target/Common/Variables.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Endian.h"

using namespace coral;
using namespace coral::sass;

constexpr uint64_t mostGlobalBytes = 1 << 30;

/// Writes a constant over zeros. Fails if it holds an address.
static bool serialize(const llvm::Constant &constant,
                      const llvm::DataLayout &layout, uint8_t *to) {
  using namespace llvm;
  if (constant.isNullValue() || llvm::isa<UndefValue>(constant))
    return true;
  if (auto *data = dyn_cast<ConstantDataSequential>(&constant)) {
    std::ranges::copy(data->getRawDataValues(), to);
    return true;
  }
  if (llvm::isa<ConstantInt, ConstantFP>(constant)) {
    APInt bits = llvm::isa<ConstantInt>(constant)
                     ? cast<ConstantInt>(constant).getValue()
                     : cast<ConstantFP>(constant).getValue().bitcastToAPInt();
    StoreIntToMemory(bits, to, divideCeil(bits.getBitWidth(), 8));
    return true;
  }
  if (Operator::getOpcode(&constant) == Instruction::IntToPtr)
    return serialize(*cast<Constant>(constant.getOperand(0)), layout, to);
  auto *record = dyn_cast<StructType>(constant.getType());
  return llvm::isa<ConstantAggregate>(constant) &&
         all_of(constant.operands(), [&](const Use &element) {
           unsigned index = element.getOperandNo();
           uint64_t offset =
               record ? layout.getStructLayout(record)->getElementOffset(index)
                      : index * layout.getTypeAllocSize(element->getType());
           return serialize(*cast<Constant>(element), layout, to + offset);
         });
}

Result<Operand> ModuleData::getAddress(const llvm::GlobalVariable &variable) {
  if (auto found = addresses.find(&variable); found != addresses.end())
    return found->second;
  const llvm::DataLayout &layout = variable.getDataLayout();
  bool inBank = variable.getAddressSpace() == ConstantSpace;
  std::vector<uint8_t> &image = inBank ? cubin.constantData : cubin.globalData;
  uint64_t offset =
      llvm::alignTo(image.size(), layout.getPreferredAlign(&variable));
  uint64_t bytes = layout.getTypeAllocSize(variable.getValueType());
  std::string name = "variable '" + variable.getName().str() + "'";
  if (offset + bytes > mostGlobalBytes)
    return inputFailure(name + " does not fit in a cubin's 1 GiB of data");
  image.resize(offset + bytes);
  if (!inBank && variable.getAddressSpace() != GlobalSpace)
    return inputFailure(name + " is in an unsupported address space");
  if (!variable.hasInitializer() ||
      !serialize(*variable.getInitializer(), layout, image.data() + offset))
    return inputFailure(name + " needs an initialiser that holds no address");
  if (inBank && image.size() > isa::constantBankBytes)
    return inputFailure(name +
                        " does not fit in the 64 KiB of constant memory");
  if (isVisibleToHost(variable) && bytes)
    cubin.variables.push_back(
        {variable.getName().str(), inBank, offset, bytes});
  if (inBank)
    return addresses[&variable] = Operand::imm(offset);
  cubin.addressSlots.push_back(offset);
  return addresses[&variable] = Operand::cbank(
             isa::addressBank, 8 * (cubin.addressSlots.size() - 1));
}

Status ModuleData::addVisibleVariables(const llvm::Module &module) {
  for (const llvm::GlobalVariable &variable : module.globals())
    if (isVisibleToHost(variable))
      CORAL_TRY(getAddress(variable));
  return {};
}

std::optional<Operand> ModuleData::getLiteral(uint64_t bits) {
  auto found = literals.find(bits);
  if (found == literals.end()) {
    // Operands reach only the lower half of a bank: their offsets are signed.
    size_t offset = llvm::alignTo(cubin.constantData.size(), sizeof bits);
    if (offset + sizeof bits > isa::constantBankBytes / 2)
      return std::nullopt;
    cubin.constantData.resize(offset + sizeof bits);
    llvm::support::endian::write64le(&cubin.constantData[offset], bits);
    found = literals.emplace(bits, offset).first;
  }
  return Operand::cbank(isa::dataBank, found->second);
}

uint32_t ModuleData::getFileIndex(llvm::StringRef name) {
  size_t index =
      llvm::find(cubin.sourceFiles, name) - cubin.sourceFiles.begin();
  if (index == cubin.sourceFiles.size())
    cubin.sourceFiles.push_back(name.str());
  return index;
}
