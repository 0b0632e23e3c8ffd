//===- Kernels.cpp - Kernel descriptions in LLVM IR -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/Common/Kernels.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace coral::binary {

template <typename Enum>
static bool enumFromJSON(const json::Value &value, Enum &result,
                         ArrayRef<StringLiteral> names, json::Path path) {
  const auto *found = find(names, value.getAsString().value_or(""));
  if (found == names.end()) {
    path.report("unknown keyword");
    return false;
  }
  result = static_cast<Enum>(found - names.begin());
  return true;
}

static constexpr StringLiteral kindNames[] = {"address", "size", "value"};
static constexpr StringLiteral spaceNames[] = {"storage", "uniform",
                                               "push_constant"};

static bool fromJSON(const json::Value &value, ParamKind &kind,
                     json::Path path) {
  return enumFromJSON(value, kind, kindNames, path);
}

static bool fromJSON(const json::Value &value, BindingSpace &space,
                     json::Path path) {
  return enumFromJSON(value, space, spaceNames, path);
}

/// JSON holds only UTF-8, and names from SPIR-V may be any bytes.
static json::Value toText(const std::string &bytes) {
  return json::isUTF8(bytes) ? bytes : json::fixUTF8(bytes);
}

static json::Value toJSON(const Param &param) {
  return json::Object{{"kind", kindNames[llvm::to_underlying(param.kind)]},
                      {"group", param.group},
                      {"binding", param.binding}};
}

static bool fromJSON(const json::Value &value, Param &param, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("kind", param.kind) &&
         object.map("group", param.group) &&
         object.map("binding", param.binding);
}

static json::Value toJSON(const Binding &binding) {
  return json::Object{{"group", binding.group},
                      {"binding", binding.binding},
                      {"name", toText(binding.name)},
                      {"space", spaceNames[llvm::to_underlying(binding.space)]},
                      {"writable", binding.writable},
                      {"used", binding.used},
                      {"least_bytes", binding.leastBytes},
                      {"element", toText(binding.elementType)}};
}

static bool fromJSON(const json::Value &value, Binding &binding,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("group", binding.group) &&
         object.map("binding", binding.binding) &&
         object.map("name", binding.name) &&
         object.map("space", binding.space) &&
         object.map("writable", binding.writable) &&
         object.map("used", binding.used) &&
         object.map("least_bytes", binding.leastBytes) &&
         object.map("element", binding.elementType);
}

static json::Value toJSON(const Override &constant) {
  return json::Object{{"name", toText(constant.name)},
                      {"value", toText(constant.value)}};
}

static bool fromJSON(const json::Value &value, Override &constant,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", constant.name) &&
         object.map("value", constant.value);
}

static bool fromJSON(const json::Value &value, KernelInfo &kernel,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", kernel.name) &&
         object.map("params", kernel.params) &&
         object.map("bindings", kernel.bindings) &&
         object.map("overrides", kernel.overrides);
}

} // namespace coral::binary

namespace coral {

using binary::KernelInfo;

std::string encodeKernel(const KernelInfo &kernel) {
  json::Value value = json::Object{{"name", binary::toText(kernel.name)},
                                   {"params", kernel.params},
                                   {"bindings", kernel.bindings},
                                   {"overrides", kernel.overrides}};
  std::string text;
  raw_string_ostream(text) << value;
  return text;
}

static Failure refuse(const Function &function, const Twine &reason) {
  return inputFailure(("kernel '" + function.getName() + "' " + reason).str());
}

static Result<KernelInfo> decodeKernel(const Function &function) {
  Attribute attribute = function.getFnAttribute(kernelAttrName);
  if (!attribute.isValid()) {
    KernelInfo kernel{.name = function.getName().str()};
    for (const Argument &argument : function.args())
      kernel.params.push_back({.binding = argument.getArgNo()});
    return kernel;
  }
  auto kernel = json::parse<KernelInfo>(attribute.getValueAsString());
  if (!kernel)
    return refuse(function,
                  Twine("has a bad \"") + kernelAttrName +
                      "\" attribute: " + toString(kernel.takeError()));
  if (kernel->params.size() != function.arg_size())
    return refuse(function, "has other parameters than its description lists");
  return std::move(*kernel);
}

static void layOutParams(const Function &function, KernelInfo &kernel) {
  const DataLayout &layout = function.getDataLayout();
  for (auto [argument, param] : zip(function.args(), kernel.params)) {
    Type *byValue = argument.getParamByValType();
    Type *type = byValue ? byValue : argument.getType();
    Align alignment = layout.getABITypeAlign(type);
    if (byValue)
      alignment = std::max(alignment, argument.getParamAlign().valueOrOne());
    param.offset = alignTo(kernel.paramBytes, alignment);
    param.bytes = layout.getTypeAllocSize(type);
    kernel.paramBytes = param.offset + param.bytes;
  }
}

static Status readWorkgroupSize(const Function &function, KernelInfo &kernel) {
  Attribute attribute = function.getFnAttribute("nvvm.reqntid");
  if (!attribute.isValid())
    return {};
  kernel.workgroupSize = {1, 1, 1};
  SmallVector<StringRef> sizes;
  attribute.getValueAsString().split(sizes, ',');
  for (auto [axis, text] : enumerate(sizes))
    if (axis > 2 || !to_integer(text, kernel.workgroupSize[axis], 10) ||
        kernel.workgroupSize[axis] == 0)
      return refuse(function, "needs up to three sizes in \"nvvm.reqntid\"");
  return {};
}

Result<std::vector<KernelInfo>> takeKernels(Module &module) {
  std::vector<KernelInfo> kernels;
  for (Function &function : module) {
    if (function.isDeclaration() ||
        function.getCallingConv() != CallingConv::PTX_Kernel)
      continue;
    Result<KernelInfo> kernel = decodeKernel(function);
    CORAL_TRY(kernel);
    kernel->symbol = function.getName();
    layOutParams(function, *kernel);
    CORAL_TRY(readWorkgroupSize(function, *kernel));
    function.removeFnAttr(kernelAttrName);
    kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

} // namespace coral
