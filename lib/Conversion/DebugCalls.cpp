//===- DebugCalls.cpp - The calls that stand for debugging ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DebugCalls.h"

#include "ModuleLowering.h"
#include "coral/Dialect/Debugging.h"

#include "llvm/Support/MD5.h"

using namespace mlir;

namespace coral::conversion {

template <typename Op>
static Op findSymbol(Block &symbols, StringRef name) {
  for (Op op : symbols.getOps<Op>())
    if (op.getSymName() == name)
      return op;
  return nullptr;
}

static LLVM::GlobalOp getText(Block &symbols, Location loc, StringRef text) {
  // No name from the source holds a period.
  std::string name =
      ("text." + llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest())
          .str();
  if (auto known = findSymbol<LLVM::GlobalOp>(symbols, name))
    return known;
  OpBuilder b(&symbols.front());
  return LLVM::GlobalOp::create(
      b, loc, LLVM::LLVMArrayType::get(b.getI8Type(), text.size() + 1),
      /*isConstant=*/true, LLVM::Linkage::Internal, name,
      b.getStringAttr(text.str() + '\0'), /*alignment=*/1, Global);
}

LLVM::CallOp lowerDebugCall(OpBuilder &b, Location loc, func::CallOp call,
                            ValueRange operands) {
  Block &symbols = *b.getBlock()->getParentOp()->getBlock();
  Location nowhere = b.getUnknownLoc();
  auto text = call->getAttrOfType<StringAttr>(ir::debugTextAttrName);
  SmallVector<Value> arguments{LLVM::AddressOfOp::create(
      b, loc, getText(symbols, nowhere, text ? text.getValue() : ""))};
  llvm::append_range(arguments, operands);

  auto callee = findSymbol<LLVM::LLVMFuncOp>(symbols, call.getCallee());
  if (!callee) {
    OpBuilder top(&symbols.front());
    callee = LLVM::LLVMFuncOp::create(
        top, nowhere, call.getCallee(),
        LLVM::LLVMFunctionType::get(
            call.getNumResults() ? call.getType(0)
                                 : LLVM::LLVMVoidType::get(b.getContext()),
            llvm::to_vector(ValueRange(arguments).getTypes())));
  }
  return LLVM::CallOp::create(b, loc, callee, arguments);
}

} // namespace coral::conversion
