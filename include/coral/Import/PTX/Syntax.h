//===- Syntax.h - PTX as it is written ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The parser knows PTX's grammar but no instruction, so a Program also holds
// what the importer refuses. Its strings point into the parsed text.

#ifndef CORAL_IMPORT_PTX_SYNTAX_H
#define CORAL_IMPORT_PTX_SYNTAX_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <optional>
#include <variant>
#include <vector>

namespace coral::ptx {

/// Both count from one, and a column counts bytes.
struct Location {
  unsigned line = 0;
  unsigned column = 0;
};

struct Diagnostic {
  Location location;
  std::string message;
};

enum class Space : uint8_t {
  Generic,
  Reg,
  Global,
  Shared,
  Const,
  Local,
  Param
};

/// The space that a word such as "shared" names.
std::optional<Space> findSpace(llvm::StringRef name);

struct DataType {
  enum Kind : uint8_t { Bits, Unsigned, Signed, Float, Pred };

  /// Without its dot.
  llvm::StringRef name;
  Kind kind = Bits;
  /// The whole of a packed type.
  unsigned bits = 0;
  unsigned lanes = 1;
  /// The fields of a floating-point lane.
  unsigned exponentBits = 0, fractionBits = 0;

  static std::optional<DataType> find(llvm::StringRef name);
  static DataType ofBits(unsigned bits) { return {"b", Bits, bits}; }

  bool isSigned() const { return kind == Signed; }
  bool isFloat() const { return kind == Float; }
  DataType getLane() const {
    return {lanes > 1 ? name.drop_back(2) : name,
            kind,
            bits / lanes,
            1,
            exponentBits,
            fractionBits};
  }
};

/// An operand, or an initialiser. Constant expressions are already folded.
struct Operand {
  enum Kind : uint8_t {
    Name,    ///< `name.component + value`
    Integer, ///< `value`
    Single,  ///< A `0f` literal, whose bits are `value`.
    Double,  ///< Any other floating-point constant, likewise.
    Sink,    ///< `_`
    Address, ///< `[elements]`
    Vector,  ///< `{elements}`
    List,    ///< `(elements)`, in a call.
    Pair,    ///< `elements[0] | elements[1]`
  };

  Kind kind = Integer;
  Location location;
  llvm::StringRef name, component;
  uint64_t value = 0;
  /// `!name`
  bool isNegated = false;
  /// `generic(name)`
  bool isGeneric = false;
  /// Which byte of an address `0xff00(name)` picks.
  std::optional<uint8_t> byte;
  std::vector<Operand> elements;
};

/// What `.loc` says: an index into Program::files, and a place there.
struct Origin {
  unsigned file = 0;
  Location location;
};

struct Instr {
  Location location;
  std::optional<Origin> origin;
  std::optional<Operand> guard;
  llvm::StringRef opcode;
  /// Without their dots, and with the types.
  llvm::SmallVector<llvm::StringRef, 4> modifiers;
  std::vector<Operand> operands;

  /// "ld.global.f32".
  std::string getName() const;
};

struct Variable {
  Location location;
  llvm::StringRef name;
  Space space = Space::Reg;
  DataType type;
  /// From `.v2` and the like.
  unsigned lanes = 1;
  /// Zero if it is not given.
  uint64_t alignment = 0;
  /// The first is zero in `name[]` without an initialiser.
  llvm::SmallVector<uint64_t, 1> dimensions;
  /// `name<count>` declares name0, name1 and so on.
  std::optional<uint64_t> count;
  bool isExtern = false;
  std::optional<Operand> initializer;

  bool isArray() const { return !dimensions.empty(); }
  unsigned getElementBits() const { return type.bits * lanes; }
  uint64_t getBytes() const;
};

struct Signature {
  std::vector<Variable> results, parameters;
};

struct Label {
  Location location;
  llvm::StringRef name;
  /// With `.callprototype` after it, the label names a signature.
  std::optional<Signature> prototype;
  /// With `.branchtargets` or `.calltargets`, it names this list.
  std::vector<Operand> targets;

  bool marksCode() const { return !prototype && targets.empty(); }
};

/// The start or the end of a scope of variables and labels.
struct Brace {
  bool opens;
};

struct Pragma {
  llvm::StringRef text;
};

/// In a sequence of these, braces are balanced.
using Statement = std::variant<Instr, Variable, Label, Brace, Pragma>;

/// An `.entry` or a `.func`.
struct Routine {
  Location location;
  llvm::StringRef name;
  bool isEntry = false;
  Signature signature;
  /// `.maxntid` and its kin, by name without the dot.
  std::map<llvm::StringRef, llvm::SmallVector<uint32_t, 3>> directives;
  /// Absent from a declaration.
  std::optional<std::vector<Statement>> body;
};

struct Alias {
  Location location;
  llvm::StringRef name, target;
};

struct Program {
  /// "8.0" and "sm_90".
  llvm::StringRef version, target;
  std::map<unsigned, std::string> files;
  std::vector<Variable> variables;
  std::vector<Routine> routines;
  std::vector<Alias> aliases;
};

/// Parses a module. On failure `error` is the first fault.
std::optional<Program> parseProgram(llvm::StringRef text, Diagnostic &error);

/// The same for the statements of inline assembly.
std::optional<std::vector<Statement>> parseStatements(llvm::StringRef text,
                                                      Diagnostic &error);

} // namespace coral::ptx

#endif // CORAL_IMPORT_PTX_SYNTAX_H
