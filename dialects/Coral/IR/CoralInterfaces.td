//===- CoralInterfaces.td - What families of operations share -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_INTERFACES_TD
#define CORAL_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Coral_AccessOpInterface : OpInterface<"AccessOpInterface"> {
  let cppNamespace = "::coral::ir";
  let description = [{
    An access to one naturally aligned scalar. Where its guard is false it
    touches no memory and gives zero. `--coral-bounds-check` adds the guards.
  }];
  let methods = [
    InterfaceMethod<"The address.", "::mlir::Value", "getPointer">,
    InterfaceMethod<"The guard, or null.", "::mlir::Value", "getGuard">,
    InterfaceMethod<"The guard, to change it.", "::mlir::MutableOperandRange",
                    "getGuardMutable">];
}

def Coral_SubgroupOpInterface : OpInterface<"SubgroupOpInterface"> {
  let cppNamespace = "::coral::ir";
  let description = [{
    An operation among the lanes that are together. `--coral-lane-masks` names
    them in its mask operand.
  }];
  let methods = [
    InterfaceMethod<"The mask, or null.", "::mlir::Value", "getMask">,
    InterfaceMethod<"The mask, to change it.", "::mlir::MutableOperandRange",
                    "getMaskMutable">];
}

#endif // CORAL_INTERFACES_TD
