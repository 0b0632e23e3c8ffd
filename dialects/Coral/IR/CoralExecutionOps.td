//===- CoralExecutionOps.td - Ids, barriers and subgroups -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "CoralDialect.td"
include "CoralInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Coral_BuiltinOp : Coral_Op<"builtin", [Pure]> {
  let summary = "built-in id or size";
  let description = [{
    `axis` is 0, 1 or 2 for the three-dimensional ones, and else 0. Subgroups
    are runs of 32 invocations in the order of `local_index`.
  }];
  let arguments = (ins Coral_Builtin:$kind,
      DefaultValuedAttr<ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<2>]>,
                        "0">:$axis);
  let results = (outs I32:$result);
  let assemblyFormat = "$kind (`axis` $axis^)? attr-dict";
}

def Coral_ExitOp : Coral_Op<"exit", [Terminator]> {
  let summary = "ends the invocation, from any function";
  let assemblyFormat = "attr-dict";
}

def Coral_BarrierOp : Coral_Op<"barrier"> {
  let summary = "waits for the workgroup";
  let description = [{
    Also orders the workgroup's accesses to every space. An invocation that has
    ended counts as arrived.
  }];
  let assemblyFormat = "attr-dict";
}

def Coral_FenceOp : Coral_Op<"fence"> {
  let summary = "orders this invocation's accesses, as seen within a scope";
  let arguments = (ins Coral_Scope:$scope);
  let assemblyFormat = "$scope attr-dict";
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

def Coral_DivergeOp : Coral_Op<"diverge"> {
  let summary = "opens a structured construct";
  let description = [{
    The lanes that are together here, less those that leave for an enclosing
    construct or end, are together again at the `coral.reconverge` of the token.
    Constructs nest. One whose end cannot be reached needs no `reconverge`.
  }];
  let results = (outs Coral_Token:$token);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
}

def Coral_ReconvergeOp : Coral_Op<"reconverge"> {
  let summary = "closes a structured construct";
  let arguments = (ins Coral_Token:$token);
  let assemblyFormat = "$token attr-dict";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Subgroups
//===----------------------------------------------------------------------===//

class Coral_SubgroupOp<string mnemonic, list<Trait> traits = []>
    : Coral_Op<"subgroup_" # mnemonic, traits # [Coral_SubgroupOpInterface]>;

def Coral_SubgroupBarrierOp : Coral_SubgroupOp<"barrier"> {
  let summary = "waits for the active lanes and orders their accesses";
  let arguments = (ins Optional<I32>:$mask);
  let assemblyFormat = "(`mask` $mask^)? attr-dict";
}

def Coral_SubgroupBallotOp : Coral_SubgroupOp<"ballot"> {
  let summary = "a bit for each active lane whose predicate holds";
  let arguments = (ins I1:$predicate, Optional<I32>:$mask);
  let results = (outs I32:$result);
  let assemblyFormat = "$predicate (`mask` $mask^)? attr-dict";
}

def Coral_SubgroupVoteOp : Coral_SubgroupOp<"vote"> {
  let summary = "whether a predicate holds in all active lanes, or in any";
  let arguments = (ins Coral_Vote:$kind, I1:$predicate, Optional<I32>:$mask);
  let results = (outs I1:$result);
  let assemblyFormat = "$kind $predicate (`mask` $mask^)? attr-dict";
}

def Coral_SubgroupShuffleOp : Coral_SubgroupOp<"shuffle",
    [AllTypesMatch<["value", "result"]>]> {
  let summary = "the value of another lane";
  let description = [{
    The source is lane `lane`, or this lane xor, minus or plus `lane`. The
    result is unspecified if that lane is not active.
  }];
  let arguments = (ins Coral_Shuffle:$kind, Coral_Scalar:$value, I32:$lane,
                       Optional<I32>:$mask);
  let results = (outs Coral_Scalar:$result);
  let assemblyFormat = [{
    $kind $value `,` $lane (`mask` $mask^)? attr-dict `:` type($value)
  }];
}

def Coral_SubgroupReduceOp : Coral_SubgroupOp<"reduce",
    [AllTypesMatch<["value", "result"]>]> {
  let summary = "reduction or prefix scan over the active lanes";
  let description = [{
    Works within aligned runs of `cluster` lanes, a power of two up to 32. `add`
    and `mul` also take floats, in an order that depends on the mask alone.
  }];
  let arguments = (ins Coral_Combiner:$combiner, Coral_Scan:$scan,
                       Coral_Scalar:$value, Optional<I32>:$mask,
                       DefaultValuedAttr<I32Attr, "32">:$cluster);
  let results = (outs Coral_Scalar:$result);
  let assemblyFormat = [{
    $combiner $scan $value (`cluster` $cluster^)? (`mask` $mask^)? attr-dict `:`
    type($value)
  }];
  let hasVerifier = 1;
}
