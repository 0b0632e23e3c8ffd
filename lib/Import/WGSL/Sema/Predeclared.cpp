//===- Predeclared.cpp - Names that need no declaration -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Predeclared.h"

#include "Sema/Builtins.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"

namespace coral::wgsl {

static const llvm::StringMap<TypeName> &typeNames() {
  static const llvm::StringMap<TypeName> table = [] {
    llvm::StringMap<TypeName> names{
        {"bool", {Type::Bool}},   {"i32", {Type::I32}},
        {"u32", {Type::U32}},     {"i64", {Type::I64}},
        {"u64", {Type::U64}},     {"f16", {Type::F16}},
        {"f32", {Type::F32}},     {"f64", {Type::F64}},
        {"array", {Type::Array}}, {"atomic", {Type::Atomic}},
        {"ptr", {Type::Pointer}}, {"buffer", {Type::Buffer}}};
    for (uint32_t count = 2; count <= 4; ++count) {
      std::string vector = "vec" + std::to_string(count);
      names[vector] = {Type::Vector, count};
      names[vector + "i"] = {Type::Vector, count, 0, Type::I32};
      names[vector + "u"] = {Type::Vector, count, 0, Type::U32};
      names[vector + "f"] = {Type::Vector, count, 0, Type::F32};
      names[vector + "h"] = {Type::Vector, count, 0, Type::F16};
      for (uint32_t rows = 2; rows <= 4; ++rows) {
        std::string matrix =
            "mat" + std::to_string(count) + "x" + std::to_string(rows);
        names[matrix] = {Type::Matrix, count, rows};
        names[matrix + "f"] = {Type::Matrix, count, rows, Type::F32};
        names[matrix + "h"] = {Type::Matrix, count, rows, Type::F16};
      }
    }
    return names;
  }();
  return table;
}

std::optional<TypeName> findTypeName(StringRef name) {
  auto found = typeNames().find(name);
  return found == typeNames().end() ? std::nullopt
                                    : std::optional(found->second);
}

void considerTypeNames(Speller &speller) {
  SmallVector<StringRef> names(typeNames().keys());
  llvm::sort(names);
  speller.considerAll(names);
}

std::optional<AddressSpace> findAddressSpace(StringRef name) {
  return llvm::StringSwitch<std::optional<AddressSpace>>(name)
      .Case("function", AddressSpace::Function)
      .Case("private", AddressSpace::Private)
      .Case("workgroup", AddressSpace::Workgroup)
      .Case("uniform", AddressSpace::Uniform)
      .Case("storage", AddressSpace::Storage)
      .Cases({"push_constant", "immediate"}, AddressSpace::PushConstant)
      .Default(std::nullopt);
}

std::optional<AccessMode> findAccessMode(StringRef name) {
  return llvm::StringSwitch<std::optional<AccessMode>>(name)
      .Case("read", AccessMode::Read)
      .Case("write", AccessMode::Write)
      .Case("read_write", AccessMode::ReadWrite)
      .Default(std::nullopt);
}

StringRef findUnsupportedFeature(StringRef name) {
  // Only WGSL's own names count: `texture_size` is a misspelt variable.
  static constexpr std::pair<StringRef, StringRef> prefixes[] = {
      {"texture_1d", "textures"},
      {"texture_2d", "textures"},
      {"texture_3d", "textures"},
      {"texture_cube", "textures"},
      {"texture_depth_", "textures"},
      {"texture_storage_", "textures"},
      {"texture_multisampled_", "textures"},
      {"texture_external", "textures"},
      {"textureAtomic", "textures"},
      {"textureDimensions", "textures"},
      {"textureGather", "textures"},
      {"textureLoad", "textures"},
      {"textureNum", "textures"},
      {"textureSample", "textures"},
      {"textureStore", "textures"},
      {"sampler", "samplers"},
      {"acceleration_structure", "ray queries"},
      {"ray_query", "ray queries"},
      {"rayQuery", "ray queries"},
      {"RayDesc", "ray queries"},
      {"RayIntersection", "ray queries"},
      {"RAY_FLAG_", "ray queries"},
      {"RAY_QUERY_", "ray queries"},
      {"binding_array", "binding arrays"},
      {"dpdx", "derivatives"},
      {"dpdy", "derivatives"},
      {"fwidth", "derivatives"}};
  for (auto [prefix, feature] : prefixes)
    if (name.starts_with(prefix))
      return feature;
  return {};
}

bool isPredeclared(StringRef name) {
  return findTypeName(name) || findBuiltin(name) || name == "bitcast" ||
         findAddressSpace(name) || findAccessMode(name) ||
         !findUnsupportedFeature(name).empty();
}

std::string hintAtForeignName(StringRef name) {
  static constexpr std::pair<StringRef, StringRef> table[] = {
      {"int", "i32"},
      {"uint", "u32"},
      {"half", "f16"},
      {"float", "f32"},
      {"double", "f64"},
      {"dvec2", "vec2<f64>"},
      {"dvec3", "vec3<f64>"},
      {"dvec4", "vec4<f64>"},
      {"float2", "vec2f"},
      {"float3", "vec3f"},
      {"float4", "vec4f"},
      {"rsqrt", "inverseSqrt"},
      {"lerp", "mix"},
      {"fabs", "abs"},
      {"fmin", "min"},
      {"fmax", "max"},
      {"barrier", "workgroupBarrier"},
      {"__syncthreads", "workgroupBarrier"}};
  for (auto [foreign, own] : table)
    if (name == foreign)
      return "; WGSL calls it " + quote(own);
  return {};
}

} // namespace coral::wgsl
