//===- Selector.h - The state of instruction selection --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_SELECT_SELECTOR_H
#define CORAL_LIB_TARGET_SASS_SELECT_SELECTOR_H

#include "IR/Builder.h"
#include "Select/Select.h"

#include "llvm/IR/IntrinsicInst.h"

namespace coral {
struct MemoryAccess;
} // namespace coral

namespace coral::sass {

/// An LLVM value as words, lowest first, or as one predicate. The bits of a
/// word beyond the type's width are undefined. Every pointer has two words;
/// outside global memory the second is zero.
using Parts = SmallVector<Operand, 2>;

/// Each `select` method belongs to one family of operations, and has a file.
/// One that returns nothing has met an operation of another family.
class Selector : Builder {
public:
  Selector(llvm::Function &source, const SelectionContext &context,
           Function &function);
  Status run();

private:
  using Selected = std::optional<Parts>;
  struct Address;

  // Selector.cpp: values, control flow and calls.
  void createBlocks();
  void selectArguments();
  void selectInstruction(llvm::Instruction &inst);
  Selected selectOperation(llvm::Instruction &inst);
  Selected selectStructure(llvm::Instruction &inst);
  Selected selectAggregate(llvm::Instruction &inst);
  Parts selectCall(llvm::CallInst &call);
  void selectTerminator(llvm::Instruction &inst);
  void connectPhis();
  Parts get(llvm::Value *value);
  Parts getConstant(llvm::Constant &constant);
  /// Like `get`, but an i1 is a word.
  Parts getWords(llvm::Value *value);
  Operand getOne(llvm::Value *value) { return get(value).front(); }
  Parts fromWords(Parts words, llvm::Type *type);
  static Parts split(const Operand &operand, unsigned words);
  SmallVector<RegClass, 2> getClasses(llvm::Type *type);
  unsigned countWords(llvm::Type *type) { return getClasses(type).size(); }
  /// Records an error at the current instruction, and gives a stand-in.
  Parts refuse(const llvm::Twine &what, llvm::Type *type = nullptr);

  // SelectInteger.cpp
  Selected selectInteger(llvm::Instruction &inst);
  Selected selectIntegerIntrinsic(llvm::IntrinsicInst &call);
  Parts selectLogic(llvm::Instruction &inst, uint8_t table);
  Parts selectShift(llvm::Instruction &inst);
  Parts selectMinMax(llvm::MinMaxIntrinsic &call);
  /// A value extended to, or cut at, a number of words.
  Parts extend(llvm::Value *value, bool isSigned, unsigned words);
  Parts addWide(const Parts &a, const Parts &b, bool subtract = false);
  Parts multiplyWide(const Parts &a, const Parts &b);
  Parts shiftByConstant(const Parts &a, int leftBy, bool isSigned);
  Operand compareWide(llvm::CmpInst::Predicate predicate, llvm::Value *a,
                      llvm::Value *b);

  // SelectFloat.cpp
  Selected selectFloat(llvm::Instruction &inst);
  Selected selectFloatIntrinsic(llvm::IntrinsicInst &call);
  /// A source with negation and absolute value folded in.
  Operand getFloat(llvm::Value *value);
  Parts computeParts(Opcode opcode, Modifiers modifiers,
                     ArrayRef<Operand> sources);
  Parts changeSign(llvm::Value *value, uint8_t table,
                   Operand other = Operand::zero());
  Parts convertToInteger(llvm::Instruction &inst, bool isSigned,
                         bool saturates);
  Parts convertFromInteger(llvm::Instruction &inst, bool isSigned);
  Parts selectFloatMinMax(llvm::IntrinsicInst &call, bool isMin);

  // SelectMemory.cpp
  Selected selectMemory(llvm::Instruction &inst);
  Parts getAddressOf(llvm::GlobalVariable &variable);
  Parts selectAddress(llvm::GetElementPtrInst &address);
  Parts addScaledIndex(const Parts &base, llvm::Value *index,
                       const llvm::APInt &scale);
  Address getAddress(llvm::Value *pointer, unsigned bytes);
  Parts selectAccess(const MemoryAccess &access, Modifiers order, bool ordered);
  Parts selectAtomic(llvm::AtomicRMWInst &atomic);
  Parts selectCompareExchange(llvm::AtomicCmpXchgInst &exchange);
  void emitFence(llvm::SyncScope::ID scope, llvm::AtomicOrdering ordering);
  Modifiers getStrength(llvm::SyncScope::ID scope);

  // SelectPTX.cpp
  Selected selectPTX(llvm::Instruction &inst);
  Selected selectArithmetic(llvm::Value *value, Modifiers modifiers);
  Selected selectClampedShift(llvm::Instruction &inst);

  // SelectWarp.cpp
  Selected selectWarp(llvm::IntrinsicInst &call);
  Parts selectVote(llvm::IntrinsicInst &call);
  Operand syncWarp(llvm::Value *mask);

  llvm::Function &input;
  const llvm::DataLayout &layout;
  const SelectionContext &context;
  std::vector<llvm::BasicBlock *> order;
  llvm::DenseMap<const llvm::BasicBlock *, BlockId> blockIds;
  llvm::DenseMap<const llvm::Value *, Parts> values;
  llvm::DenseMap<const llvm::Value *, uint32_t> objects;
  /// What each phi takes from each predecessor.
  llvm::DenseMap<std::pair<const llvm::Value *, const llvm::BasicBlock *>,
                 Parts>
      incoming;
  Operand returnAddress;
  llvm::Instruction *current = nullptr;
  std::optional<Failure> failure;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_SELECT_SELECTOR_H
