//===- Emitter.h - Builds the IR of one function --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A register is an integer or floating-point `alloca` until `finish`. After a
// fault, operands read as poison and lowering stops at the end of the
// instruction, so the rows of the table need not check.

#ifndef CORAL_LIB_IMPORT_PTX_EMITTER_H
#define CORAL_LIB_IMPORT_PTX_EMITTER_H

#include "Forms.h"
#include "Rounding.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

#include <deque>

namespace coral::ptx {

/// Keeps the first error.
class Faults {
public:
  void add(Location location, const llvm::Twine &message) {
    if (!first)
      first = {location, message.str()};
  }

  std::optional<Diagnostic> first;
};

/// What a name stands for in a function.
struct Binding {
  Space space;
  /// An `alloca`, an argument or a global.
  llvm::Value *storage;
  /// Of a register or a scalar parameter; else null.
  llvm::Type *type = nullptr;
  unsigned lanes = 1;
};

/// How a call passes things. A scalar is an integer, an array a `byval`
/// pointer, and an array result a pointer after the parameters.
struct CallShape {
  llvm::FunctionType *type = nullptr;
  llvm::AttributeList attributes;

  static CallShape of(const Signature &signature, llvm::LLVMContext &context);
};

/// Local memory and parameters have generic addresses.
unsigned getAddressSpace(Space space);
llvm::Align getAlignment(const Variable &variable);

/// The value of a floating-point literal, rounded to `format`.
llvm::APFloat getFloatConstant(const Operand &constant,
                               const llvm::fltSemantics &format);

/// A zeroed global for a variable in global, constant or shared memory.
llvm::GlobalVariable *declareGlobal(const Variable &variable,
                                    const llvm::Twine &name,
                                    llvm::Module &module, Faults &faults);
void initializeGlobal(const Variable &variable, llvm::GlobalVariable &global,
                      Faults &faults);

/// Replaces each of `casts`, if it can, by address arithmetic on the pointer
/// that its integer came from.
void recoverPointers(llvm::Function &function,
                     llvm::ArrayRef<llvm::IntToPtrInst *> casts);

/// Replaces a kernel by one whose parameters are pointers where it uses them
/// as addresses.
void typeParameters(llvm::Function &kernel);

class Emitter : public llvm::IRBuilder<> {
public:
  using Value = llvm::Value;
  using Locator = llvm::function_ref<llvm::DebugLoc(const Instr &)>;

  Emitter(llvm::Function &function, Faults &faults);

  //===--- For the importer ---===//

  /// Lowers a routine into the function, which has no body yet.
  void lowerBody(const Routine &routine, Locator locate);
  /// Lowers inline assembly before `call`, and takes over its uses. Operand N
  /// is the register
  /// `%$N`, and the results come first. Names and the carry flag live on from
  /// one call to the next.
  void lowerInline(llvm::CallInst &call, llvm::ArrayRef<Statement> statements);
  /// Turns registers into values, and addresses into pointers.
  void finish();

  //===--- For the rows of the table ---===//

  llvm::StringRef getOpcode() const { return instr->opcode; }
  bool has(llvm::StringRef modifier) const {
    return llvm::is_contained(instr->modifiers, modifier);
  }
  /// The instruction's types in order. In a lanewise row, those of a lane.
  DataType getType(unsigned index = 0) const { return types[index]; }
  DataType getLastType() const { return types.back(); }
  bool isSigned() const { return getType().isSigned(); }
  /// What `.v2` and its kin say, or one.
  unsigned getVectorSize() const;
  Space getSpace() const;
  llvm::ArrayRef<Operand> getOperands() const { return instr->operands; }

  /// Only f16, f32 and f64 are floating-point types in the IR.
  llvm::Type *convert(DataType type);
  Value *toBits(Value *value);
  /// The `bits` of `value` from `offset` on.
  Value *extract(Value *value, unsigned offset, unsigned bits);
  /// The first part becomes the lowest.
  Value *pack(Values parts);

  /// In `ld`, `st` and `cvt`, a register may be wider than its type.
  Value *read(const Operand &operand, DataType type);
  void write(const Operand &operand, Value *value, bool isSigned = false);
  /// The operands for the lanes of `{a, b}` or of a vector register.
  std::vector<Operand> getLanes(const Operand &operand, unsigned count);
  /// The value for the `q` of a destination `p|q`.
  void setSecondResult(Value *value) { secondResult = value; }
  bool wantsSecondResult() const {
    return getOperands()[0].kind == Operand::Pair;
  }
  /// A pointer into `space`, from `[...]` or from a plain operand.
  Value *readAddress(const Operand &operand, Space space);
  Value *toPointer(Value *address, unsigned addressSpace);
  /// Unlike CreatePtrToInt, this always gives an instruction.
  Value *toAddress(Value *pointer, unsigned bits);

  Value *readCarry();
  void writeCarry(Value *carry) { assign(getCarry(), carry); }

  std::optional<Binding> findName(llvm::StringRef name);
  void requireDefinition(const Operand &operand, llvm::GlobalValue &global);
  /// Reports an operand that names no label.
  const Label *findLabel(const Operand &operand,
                         llvm::BasicBlock **block = nullptr);
  void branch(const Operand &target);
  /// Goes on, after a terminator, in a block that nothing reaches.
  void startUnreachedBlock();
  void emitReturn();
  bool isKernel() const {
    return function.getCallingConv() == llvm::CallingConv::PTX_Kernel;
  }
  llvm::Module &getModule() const { return *function.getParent(); }

  /// Returns poison of `type`, if there is one.
  Value *fail(Location location, const llvm::Twine &message,
              llvm::Type *type = nullptr);
  Value *fail(const llvm::Twine &message, llvm::Type *type = nullptr) {
    return fail(instr->location, "'" + instr->getName() + "' " + message, type);
  }

private:
  struct Scope {
    llvm::StringMap<Binding> names;
    /// The declarations `name<count>`, whose registers are made on first use.
    llvm::StringMap<Variable> ranges;
    llvm::StringMap<std::pair<const Label *, llvm::BasicBlock *>> labels;
  };

  void lower(llvm::ArrayRef<Statement> statements, Locator locate);
  void declareLabels(llvm::ArrayRef<Statement> statements);
  void lower(const Instr &next);
  void apply(const Form &form);
  DataType getOperandType(char letter) const;
  Value *computeLanes(const Form &form, llvm::StringRef letters,
                      Values sources);

  llvm::BasicBlock *createBlock(const llvm::Twine &name = "");
  llvm::AllocaInst *createAlloca(llvm::Type *type, llvm::StringRef name);
  llvm::AllocaInst *createRegister(llvm::Type *type, llvm::StringRef name);
  Binding createStorage(const Variable &variable, llvm::StringRef name);
  void declare(const Variable &variable);
  void bind(const Variable &variable, Binding binding);
  llvm::AllocaInst *getCarry();
  /// Stores to a register, where the guard holds.
  void assign(Value *storage, Value *value);

  Value *readConstant(const Operand &operand, DataType type);
  Value *readName(const Operand &operand, DataType type);
  /// The bits of a register that an operand names; none after a fault.
  std::optional<std::pair<unsigned, unsigned>>
  findField(const Operand &operand, const Binding &binding, unsigned bits);
  Value *getPointerTo(const Operand &operand, const Binding &binding);
  void markRolledLoops();

  llvm::Function &function;
  Faults &faults;
  std::deque<Scope> scopes{1};
  llvm::SmallVector<llvm::AllocaInst *> scalars;
  llvm::SmallVector<llvm::WeakVH> pointerCasts;
  llvm::AllocaInst *carry = nullptr;
  llvm::SmallVector<Binding, 1> results;
  /// The blocks that hold `.pragma "nounroll"`.
  llvm::SmallVector<llvm::WeakVH> rolledLoops;
  /// Where inline assembly goes on; null in a routine.
  llvm::BasicBlock *continuation = nullptr;

  const Instr *instr = nullptr;
  llvm::SmallVector<DataType, 3> types;
  /// The guard of an instruction that runs regardless.
  Value *guard = nullptr;
  Value *secondResult = nullptr;
};

// What the families of instructions share. Each follows the modifiers of the
// instruction at hand.
llvm::Value *compareIntegers(Emitter &e, llvm::Value *a, llvm::Value *b);
Rounding getRounding(Emitter &e);
llvm::Value *flushIfAsked(Emitter &e, llvm::Value *x);
/// Applies `.sat` or `.relu`.
llvm::Value *clampIfAsked(Emitter &e, llvm::Value *x);
/// The f32 of a bf16; any other number as it is.
llvm::Value *widenBrainFloat(Emitter &e, llvm::Value *x);

/// Null if `operand` names no special register that Coral has.
llvm::Value *readSpecialRegister(Emitter &e, const Operand &operand);

} // namespace coral::ptx

#endif // CORAL_LIB_IMPORT_PTX_EMITTER_H
