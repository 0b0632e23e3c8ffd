//===- Coral.td - All operations of the dialect ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "CoralExecutionOps.td"
include "CoralMathOps.td"
include "CoralMemoryOps.td"
include "CoralModuleOps.td"
