//===- LinkTest.cpp - Linking the math library ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Math/Link.h"
#include "coral/Math/Functions.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace llvm;

namespace {

class Link : public testing::Test {
protected:
  void parse(StringRef text) {
    SMDiagnostic error;
    module = parseAssemblyString(text, error, context);
    ASSERT_TRUE(module) << error.getMessage().str();
  }

  void declare(MathFunction function, Type *real) {
    Type *whole = Type::getInt32Ty(context);
    MathSignature signature = getMathSignature(function);
    SmallVector<Type *> operands = {real};
    if (signature == MathSignature::Binary || signature == MathSignature::Scale)
      operands.push_back(signature == MathSignature::Binary ? real : whole);
    Type *result = signature == MathSignature::Exponent ? whole : real;
    module->getOrInsertFunction(
        getMathSymbol(function, real->getScalarSizeInBits()),
        FunctionType::get(result, operands, /*isVarArg=*/false));
  }

  void link() {
    Status status = linkMathLibrary(*module);
    ASSERT_TRUE(status) << status.failure().message;
    ASSERT_FALSE(verifyModule(*module, &errs()));
  }

  LLVMContext context;
  std::unique_ptr<Module> module;
};

TEST_F(Link, BringsOnlyWhatIsDeclared) {
  parse("declare double @__coral_exp_f64(double)\n"
        "declare void @__coral_other()");
  link();
  Function *exp = module->getFunction("__coral_exp_f64");
  EXPECT_TRUE(exp->hasInternalLinkage());
  EXPECT_TRUE(exp->hasFnAttribute(Attribute::AlwaysInline));
  EXPECT_FALSE(exp->hasFnAttribute("target-cpu"));
  EXPECT_TRUE(module->getFunction("__coral_other")->isDeclaration());
  EXPECT_EQ(module->getFunction("__coral_log_f64"), nullptr);
  EXPECT_EQ(module->global_size(), 1U);

  Type *f64 = Type::getDoubleTy(context);
  module->getOrInsertFunction("__coral_nv_sqrt_f64", f64, f64);
  link();
  EXPECT_TRUE(module->getFunction("__coral_nv_sqrt_f64")->hasInternalLinkage());
}

TEST_F(Link, RejectsTheWrongType) {
  parse("declare float @__coral_exp_f64(float)");
  Status status = linkMathLibrary(*module);
  ASSERT_FALSE(status);
  EXPECT_EQ(status.failure().message,
            "'__coral_exp_f64' is declared as 'float (float)', but the math "
            "library defines it as 'double (double)'");
}

/// The same bits everywhere rest on this.
TEST_F(Link, TheLibraryHoldsOnlyExactScalarOperations) {
  parse("");
#define CORAL_MATH_FUNCTION(Id, name, Signature)                               \
  declare(MathFunction::Id, Type::getDoubleTy(context));                       \
  declare(MathFunction::Id, Type::getFloatTy(context));
#include "coral/Math/Functions.def"
  link();

  for (const GlobalVariable &table : module->globals())
    EXPECT_TRUE(table.isConstant() && table.getAddressSpace() == 1);
  for (const Function &function : *module) {
    SCOPED_TRACE(function.getName().str());
    EXPECT_TRUE(function.isIntrinsic() || function.hasInternalLinkage());
    EXPECT_FALSE(function.isTargetIntrinsic());
    EXPECT_NE(function.getIntrinsicID(), Intrinsic::fmuladd);
    for (const Instruction &instruction : instructions(function)) {
      Type *type = instruction.getType();
      EXPECT_FALSE(type->isVectorTy() || type->isAggregateType());
      EXPECT_FALSE(isa<AllocaInst>(instruction));
      EXPECT_FALSE(isa<FPMathOperator>(instruction) &&
                   instruction.getFastMathFlags().any());
      // A rare path calls nothing.
      if (function.hasFnAttribute(Attribute::NoInline))
        EXPECT_EQ(isa<CallInst>(instruction), isa<IntrinsicInst>(instruction));
    }
  }
}

} // namespace
