//===- Types.h - SPIR-V's types, with their layouts -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_TYPES_H
#define CORAL_LIB_IMPORT_SPIRV_TYPES_H

#include "Module.h"

#include "coral/Dialect/Coral.h"

namespace coral::spirv {

/// A type together with one way to lay it out in memory.
struct DataType {
  enum Kind {
    Void,
    Bool,
    Int,
    Float,
    Pointer,
    // Sequences. A matrix is one of columns.
    Vector,
    Matrix,
    Array,
    RuntimeArray,
    Struct,
  };
  struct Member {
    const DataType *type;
    uint64_t offset;
    /// Its position among the structure's scalars.
    uint64_t firstScalar;
    bool isVolatile = false;
    bool isReadOnly = false;
  };

  Kind kind = Void;
  Id id = 0;
  /// Why nothing can be done with the type, or null. It is reported only where
  /// an entry point does use it.
  const std::string *refusal = nullptr;

  /// Of a scalar or a pointer: the type of the value that stands for it.
  mlir::Type scalar;
  bool isSigned = false;
  /// Of a pointer.
  spv::StorageClass storage = spv::StorageClassMax;
  Id pointee = 0;
  /// Of a sequence.
  const DataType *element = nullptr;
  uint32_t count = 0;
  uint64_t stride = 0;
  /// Of a structure.
  std::vector<Member> members;

  /// The bytes up to the end of the last scalar, or to a runtime array.
  uint64_t size = 0;
  uint32_t alignment = 1;
  uint64_t scalarCount = 0;
  /// The type of all its scalars, if they have the same.
  const DataType *leaf = nullptr;
  /// Whether it is adjacent scalars of one type, in their order.
  bool isDense = false;
  bool isUnsized = false;
  unsigned depth = 0;
  uint64_t totalMembers = 0;

  bool isScalar() const { return kind >= Bool && kind <= Pointer; }
  bool isSequence() const { return kind >= Vector && kind <= RuntimeArray; }
  /// A scalar, vector or matrix of booleans or numbers.
  bool isNumeric() const {
    return kind != Void && kind != Pointer && kind <= Matrix;
  }
  /// Values of large types are kept in memory instead of being split.
  bool isLarge() const { return scalarCount > 64; }

  /// Of a scalar or a buffer address: "u32", "f64" and so on.
  std::string getScalarName() const;
  uint32_t getNumParts() const {
    return kind == Struct ? members.size() : count;
  }
  /// An element or a member.
  Member getPart(uint32_t index) const;
  /// Calls `visit` with each scalar's type and offset, in order.
  void forEachScalar(llvm::function_ref<void(const Member &)> visit) const;
};

/// Every type has a natural layout, which ignores decorations. Memory that the
/// host sees has the explicit one instead.
class TypeTable {
public:
  TypeTable(const Module &module, mlir::MLIRContext &context)
      : module(module), context(context) {}

  static bool isDeclaration(const Instruction &inst);
  /// `length` is that of an OpTypeArray.
  void declare(const Instruction &inst, uint64_t length);

  /// With the natural layout. An id that is no type gives a refused one.
  const DataType &get(Id id);
  /// What a pointer type points to, laid out for its storage class.
  const DataType &getPointee(const DataType &pointer);
  /// The distance between the objects that OpPtrAccessChain steps over.
  uint64_t getPointerStride(const DataType &pointer, const DataType &pointee);

private:
  struct MatrixLayout {
    uint32_t stride = 0;
    bool isRowMajor = false;
  };

  DataType build(const Instruction &inst, uint64_t length);
  DataType buildScalar(const Instruction &inst);
  DataType buildPointer(const Instruction &inst);
  DataType buildSequence(DataType::Kind kind, Id element, uint64_t count);
  DataType buildStruct(const Instruction &inst);
  DataType refuse(const llvm::Twine &why);
  /// Derives the size and the other properties from the parts, and keeps it.
  const DataType &finish(DataType type);
  void summarise(DataType &type, const DataType::Member &part, uint64_t copies);

  bool hasExplicitLayout(spv::StorageClass storage) const;
  const DataType &layOut(const DataType &type, MatrixLayout matrix);
  DataType layOutMatrix(DataType type, MatrixLayout matrix);
  DataType layOutStruct(DataType type);

  const Module &module;
  mlir::MLIRContext &context;
  std::deque<DataType> storage;
  std::deque<std::string> refusals;
  llvm::DenseMap<Id, const DataType *> natural;
  llvm::DenseMap<std::tuple<Id, uint32_t, unsigned>, const DataType *> laidOut;
};

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_TYPES_H
