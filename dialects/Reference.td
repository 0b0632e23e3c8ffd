//===- Reference.td - All that the generated references describe ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "Coral.td"
include "CoralAttributes.td"

include "dialects/Coral/Transforms/Passes.td"
include "lib/Conversion/Passes.td"
include "lib/Integration/Passes.td"
