//===- Reflection.cpp - Kernel descriptions as JSON -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/Reflection.h"

namespace coral::binary {

static JSON describeParam(const Param &param) {
  constexpr const char *kinds[] = {"address", "size", "value"};
  return JSON::object({{"kind", kinds[size_t(param.kind)]},
                       {"group", param.group},
                       {"binding", param.binding},
                       {"offset", param.offset},
                       {"bytes", param.bytes}});
}

static JSON describeBinding(const Binding &binding) {
  constexpr const char *spaces[] = {"storage", "uniform", "push_constant"};
  return JSON::object({{"group", binding.group},
                       {"binding", binding.binding},
                       {"name", binding.name},
                       {"space", spaces[size_t(binding.space)]},
                       {"writable", binding.writable},
                       {"used", binding.used},
                       {"least_bytes", binding.leastBytes},
                       {"element_type", binding.elementType}});
}

static JSON describeOverride(const Override &constant) {
  return JSON::object({{"name", constant.name}, {"value", constant.value}});
}

JSON describeKernel(const KernelInfo &kernel) {
  auto [x, y, z] = kernel.workgroupSize;
  return JSON::object(
      {{"name", kernel.name},
       {"symbol", kernel.symbol},
       {"workgroup_size", JSON::array({x, y, z})},
       {"subgroup_size", kernel.subgroupSize},
       {"registers", kernel.registers},
       {"shared_bytes", kernel.sharedBytes},
       {"stack_bytes", kernel.stackBytes},
       {"spill_bytes", kernel.spillBytes},
       {"param_bytes", kernel.paramBytes},
       {"params", JSON::array(kernel.params, describeParam)},
       {"bindings", JSON::array(kernel.bindings, describeBinding)},
       {"overrides", JSON::array(kernel.overrides, describeOverride)}});
}

} // namespace coral::binary
