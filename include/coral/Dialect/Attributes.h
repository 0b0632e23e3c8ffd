//===- Attributes.h - The attributes of the coral dialect -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_ATTRIBUTES_H
#define CORAL_DIALECT_ATTRIBUTES_H

#include "coral/Dialect/Coral.h"

#define GET_ATTRDEF_CLASSES
#include "coral/Dialect/CoralAttributes.h.inc"

#endif // CORAL_DIALECT_ATTRIBUTES_H
