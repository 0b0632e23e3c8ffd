//===- CoralModuleOps.td - Kernels and module-scope variables -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "CoralDialect.td"
include "mlir/IR/SymbolInterfaces.td"

def ModuleScope : HasParent<"::mlir::ModuleOp">;

def Coral_KernelOp : Coral_Op<"kernel",
    [ModuleScope, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "entry point";
  let description = [{
    Each invocation runs `function`, which has no arguments and no results.
    `name` is the entry point's name in the source.
  }];
  let arguments = (ins StrAttr:$name, FlatSymbolRefAttr:$function,
                       DenseI32ArrayAttr:$workgroup_size);
  let assemblyFormat = [{
    $name `=` $function `workgroup_size` $workgroup_size attr-dict
  }];
  let hasVerifier = 1;
}

def Coral_OverrideOp : Coral_Op<"override", [ModuleScope]> {
  let summary = "records the value that an override was compiled with";
  let arguments = (ins StrAttr:$name, StrAttr:$value);
  let assemblyFormat = "$name `=` $value attr-dict";
}

def Coral_BindingOp : Coral_Op<"binding", [ModuleScope, Symbol]> {
  let summary = "buffer that the launch supplies";
  let description = [{
    A launch supplies at least `size` bytes, aligned to 16. `element` names the
    type of all its scalars ("f64", "u32") or is empty. `source_name` is for
    messages, where the symbol is not the source's name. Several ops may have
    the same group and binding. Push constants ignore both numbers.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Coral_Space:$space,
                       I32Attr:$group, I32Attr:$binding, UnitAttr:$writable,
                       I64Attr:$size, StrAttr:$element,
                       OptionalAttr<StrAttr>:$source_name);
  let assemblyFormat = [{
    $sym_name $space `(` $group `,` $binding `)` (`writable` $writable^)?
    `size` $size `element` $element attr-dict
  }];
  let hasVerifier = 1;
}

def Coral_GlobalOp : Coral_Op<"global", [ModuleScope, Symbol]> {
  let summary = "workgroup or private variable";
  let description = [{
    Its contents start undefined, unless it is `zeroed`, which only a workgroup
    variable can be. A kernel initialises private variables itself.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Coral_Space:$space,
                       I64Attr:$size, I32Attr:$alignment, UnitAttr:$zeroed);
  let assemblyFormat = [{
    $sym_name $space `size` $size `align` $alignment (`zeroed` $zeroed^)?
    attr-dict
  }];
  let hasVerifier = 1;
}

def Coral_TableOp : Coral_Op<"table", [ModuleScope, Symbol]> {
  let summary = "constant data, as little-endian bytes";
  let arguments = (ins SymbolNameAttr:$sym_name, DenseI8ArrayAttr:$bytes);
  let assemblyFormat = "$sym_name `=` $bytes attr-dict";
}
