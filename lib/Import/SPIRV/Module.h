//===- Module.h - A parsed SPIR-V module ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_MODULE_H
#define CORAL_LIB_IMPORT_SPIRV_MODULE_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <spirv/unified1/spirv.hpp>

#include <deque>

// NOLINTNEXTLINE(readability-identifier-naming): the name in SPIRV-Tools.
struct spv_parsed_instruction_t;

namespace coral::spirv {

using Id = uint32_t;
using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;
using mlir::failure;
using mlir::FailureOr;
using mlir::LogicalResult;
using mlir::success;

struct Instruction {
  spv::Op opcode;
  /// The ids of the result's type and of the result, or 0.
  Id type;
  Id result;
  /// The words after those ids. The parser has checked that they are all that
  /// the opcode needs.
  ArrayRef<uint32_t> operands;
  /// The operands that are ids.
  SmallVector<Id, 4> ids;
  /// Where the instruction starts, in words.
  uint32_t offset;
  /// The OpLine in force, or null.
  const Instruction *line;

  std::string getOpcodeName() const;
  /// The literal string that starts at an operand.
  StringRef getString(unsigned operand) const;
};

struct Block {
  Id label;
  /// Without line information. The last one is the terminator.
  std::vector<const Instruction *> instructions;
};

struct Function {
  const Instruction *header;
  SmallVector<const Instruction *> parameters;
  std::vector<Block> blocks;
};

/// The instructions of a module, indexed by id. Nothing here assumes that the
/// module is valid.
class Module {
public:
  using Locator = llvm::function_ref<mlir::Location(StringRef, unsigned)>;
  static constexpr unsigned headerWords = 5;

  /// `words` are in the host's byte order. Without a `locate`, messages name
  /// byte offsets.
  Module(std::vector<uint32_t> words, mlir::Location origin, Locator locate)
      : origin(origin), words(std::move(words)), locate(locate) {}
  Module(const Module &) = delete;

  LogicalResult parse();

  ArrayRef<uint32_t> getWords() const { return words; }
  const std::deque<Instruction> &getInstructions() const {
    return instructions;
  }
  /// The instructions before the first function.
  ArrayRef<const Instruction *> getPreamble() const { return preamble; }
  const Instruction *getDefinition(Id id) const {
    return definitions.lookup(id);
  }
  const Function *getFunction(Id id) const { return functionsById.lookup(id); }
  /// The name of the instruction set that an OpExtInst belongs to.
  StringRef getExtendedSet(const Instruction &inst) const;
  /// Whether an instruction only describes the program.
  bool isNonSemantic(const Instruction &inst) const;
  bool hasCapability(spv::Capability capability) const;

  /// The name in the source, or an empty one.
  StringRef getName(Id id) const { return names.lookup(id); }
  /// The name in quotes, or else "%12".
  std::string describe(Id id) const;
  /// The name of `value` in "`opcode` `prefix`... `value`", such as that of a
  /// capability, as the disassembler spells it.
  static std::string spell(spv::Op opcode, ArrayRef<uint32_t> prefix,
                           ArrayRef<uint32_t> value);

  /// The first operand of a decoration (0 if it has none), if it is there.
  std::optional<uint32_t> getDecoration(Id id, spv::Decoration decoration,
                                        uint32_t member = noMember) const;

  /// Whether anything has a decoration.
  bool usesDecoration(spv::Decoration decoration) const {
    return usedDecorations.contains(decoration);
  }

  mlir::Location getLocation(const Instruction &inst) const;
  mlir::InFlightDiagnostic emitError(const Instruction &inst) const;

  const mlir::Location origin;

private:
  static constexpr uint32_t noMember = 0xffffffff;
  struct Decoration {
    uint32_t kind;
    uint32_t operand;
  };

  LogicalResult checkHeader() const;
  void normalise();
  LogicalResult add(const spv_parsed_instruction_t &parsed);
  void place(const Instruction &inst);
  void annotate(const Instruction &inst);
  void decorate(Id id, uint32_t member, ArrayRef<uint32_t> decoration);
  void applyGroup(Id group, Id id, uint32_t member);

  std::vector<uint32_t> words;
  Locator locate;
  std::deque<Instruction> instructions;
  std::vector<const Instruction *> preamble;
  std::deque<Function> functions;
  llvm::DenseMap<Id, const Instruction *> definitions;
  llvm::DenseMap<Id, const Function *> functionsById;
  llvm::DenseMap<Id, StringRef> names;
  llvm::DenseMap<std::pair<Id, uint32_t>, SmallVector<Decoration, 2>>
      decorations;
  llvm::DenseSet<uint64_t> usedDecorations;
  llvm::DenseSet<uint64_t> capabilities;
  mutable llvm::DenseMap<const Instruction *, mlir::LocationAttr> locations;

  // The state of the parse.
  uint32_t nextOffset = headerWords;
  const Instruction *line = nullptr;
};

enum class Validated { All, AllButControlFlow };

/// Runs SPIRV-Tools' validator: with Vulkan's rules if `strict`, and else with
/// SPIR-V's own.
FailureOr<Validated> validate(const Module &module, bool strict);

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_MODULE_H
