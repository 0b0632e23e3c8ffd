//===- Harness.cpp - Compile waist IR and run it on the cpu device --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Harness.h"
#include "coral/Target/CPU/CPUTarget.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Verifier.h"

#include <gtest/gtest.h>

namespace coral::test {

Result<TargetOutput> TestKernel::compile() const {
  std::string text = globals + R"(
    define ptx_kernel void @main(ptr addrspace(1) noalias align 16 %data) {
    entry:
      %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
      %mine = getelementptr i32, ptr addrspace(1) %data, i32 %tid
  )" + body + "\n}";
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  auto module = llvm::parseAssemblyString(text, error, context);
  if (!module)
    return usageFailure((error.getMessage() + error.getLineContents()).str());
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));

  binary::KernelInfo info{"main", "main", block};
  info.paramBytes = 8;
  info.params = {{binary::ParamKind::Value, 0, 0, 0, 8}};
  Result<TargetOutput> output = compileToCPU(*module, {info}, target);
  if (output)
    EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
  return output;
}

Result<Words> TestKernel::tryRun(Words data) const {
  auto output = compile();
  CORAL_TRY(output);
  auto cpu = runtime::cpuDriver.open("", device);
  CORAL_TRY(cpu);
  auto module = (*cpu)->load(output->bytes);
  CORAL_TRY(module);
  std::span bytes(reinterpret_cast<uint8_t *>(data.data()), 4 * data.size());
  auto buffer = (*cpu)->allocate(bytes.size());
  CORAL_TRY(buffer);
  CORAL_TRY((*buffer)->write(0, bytes));

  auto address = std::bit_cast<std::array<uint8_t, 8>>((*buffer)->address());
  runtime::Launch launch{(*module)->kernels().front().get(),
                         groups,
                         block,
                         {address.begin(), address.end()}};
  CORAL_TRY((*cpu)->run({&launch, 1}));
  CORAL_TRY((*buffer)->read(0, bytes));
  return data;
}

Words TestKernel::run(Words data) const {
  Result<Words> result = tryRun(std::move(data));
  if (result)
    return *result;
  ADD_FAILURE() << result.failure().message;
  return {};
}

std::string TestKernel::failure(Words data) const {
  Result<Words> result = tryRun(std::move(data));
  return result ? "no failure" : result.failure().message;
}

Words tabulate(uint32_t count, const std::function<uint32_t(uint32_t)> &word) {
  Words words;
  for (uint32_t i = 0; i < count; ++i)
    words.push_back(word(i));
  return words;
}

} // namespace coral::test
