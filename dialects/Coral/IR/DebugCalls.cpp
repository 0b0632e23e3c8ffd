//===- DebugCalls.cpp - The calls that stand for debugging ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Dialect/Debugging.h"

using namespace mlir;

func::CallOp coral::ir::createDebugCall(OpBuilder &b, Location loc,
                                        StringRef callee, StringRef text,
                                        ValueRange operands,
                                        TypeRange results) {
  std::string name = callee.str();
  llvm::raw_string_ostream os(name);
  for (Type type : operands.empty() ? results : TypeRange(operands))
    os << '.' << type;

  auto module = b.getBlock()->getParentOp()->getParentOfType<ModuleOp>();
  auto function = module.lookupSymbol<func::FuncOp>(name);
  if (!function) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    function = func::FuncOp::create(top, module.getLoc(), name,
                                    b.getFunctionType(operands, results));
    function.setPrivate();
  }
  auto call = func::CallOp::create(b, loc, function, operands);
  if (!text.empty())
    call->setAttr(debugTextAttrName, b.getStringAttr(text));
  return call;
}
