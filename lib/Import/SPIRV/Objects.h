//===- Objects.h - Values, and how they move through memory ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_OBJECTS_H
#define CORAL_LIB_IMPORT_SPIRV_OBJECTS_H

#include "Types.h"

#include "coral/Import/Common/Emitter.h"

namespace coral::spirv {

using mlir::Value;

/// What is known about the memory behind a pointer.
struct Access {
  /// With the layout that it has there.
  const DataType *type = nullptr;
  bool isVolatile = false;
  bool isReadOnly = false;
  /// Divides every step that access chains have taken from a buffer address.
  uint32_t alignment = 16;

  /// The same for a part of the object.
  Access getPart(const DataType::Member &part) const;
};

/// The result of an instruction.
struct Object {
  const DataType *type = nullptr;
  /// In the order of the type's parts. A pointer is one scalar.
  Scalars scalars;
  /// A large value has this in place of scalars: a pointer to its natural
  /// layout, in memory that stays as it is while the value can be used.
  Value memory;
  /// Of a pointer.
  Access access;
};

/// An object in memory.
struct Place {
  Value pointer;
  Access access;

  Place getPart(Emitter &e, uint32_t index) const;
};

/// The place that a pointer points to.
Place dereference(Emitter &e, const Object &pointer);
/// A new function variable.
Place allocate(Emitter &e, const DataType &type);

/// Reads a value of `type`, which differs from the place's at most in layout.
Object load(Emitter &e, const Place &source, const DataType &type);
void store(Emitter &e, const Object &value, const Place &target);
/// Copies between any two layouts of a type. This may add blocks.
void copy(Emitter &e, const Place &source, const Place &target);
/// Zeroes a place that has a natural layout.
void clear(Emitter &e, const Place &target);

/// The zero of a type.
Object createNull(Emitter &e, const DataType &type);
/// A pointer to a large value in the function space.
Value getFunctionMemory(Emitter &e, const Object &value);

/// Whether two types have the same scalars in the same arrangement.
bool haveSameShape(const DataType &a, const DataType &b);
/// Whether two layouts of one shape put every scalar in the same place.
bool haveSameLayout(const DataType &a, const DataType &b);

/// Appends an empty block to the function that `e` emits into.
mlir::Block *appendBlock(Emitter &e, mlir::TypeRange arguments = {});

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_OBJECTS_H
