//===- ModuleEmitter.cpp - A checked module to the coral dialect ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/ModuleEmitter.h"

#include "Emit/FunctionEmitter.h"
#include "Sema/Analyses.h"

namespace coral::wgsl {

static ir::Space convertSpace(AddressSpace space) {
  static constexpr ir::Space spaces[] = {
      ir::Space::Function, ir::Space::Private, ir::Space::Workgroup,
      ir::Space::Uniform,  ir::Space::Storage, ir::Space::PushConstant};
  return spaces[static_cast<int>(space)];
}

void forEachScalar(const Type *type,
                   llvm::function_ref<void(const Type *, uint64_t)> visit,
                   uint64_t offset) {
  if (type->isScalar())
    return visit(type, offset);
  for (uint32_t i = 0; i < type->count; ++i)
    forEachScalar(type->child(i), visit, offset + type->offsetOf(i));
}

ModuleEmitter::ModuleEmitter(mlir::MLIRContext &context,
                             const Locations &locations)
    : locations(locations), builder(&context) {}

mlir::OwningOpRef<mlir::ModuleOp>
ModuleEmitter::emit(const Module &source, ArrayRef<FunctionDecl *> entries) {
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(locations.get({}));
  builder.setInsertionPointToEnd(module->getBody());
  marksConstructs = callsAny(source, BuiltinClass::Subgroup);
  hasBuffers = source.hasBuffers;
  for (const Decl *decl : source.decls)
    if (const auto *value = dyn_cast<ValueDecl>(decl))
      emitValue(*value);
  for (const FunctionDecl *entry : entries) {
    SmallVector<int32_t, 3> size(entry->workgroupSize.begin(),
                                 entry->workgroupSize.end());
    ir::KernelOp::create(builder, locations.get(entry->loc), entry->name,
                         entry->name, size);
  }
  for (Decl *decl : source.decls)
    if (auto *function = dyn_cast<FunctionDecl>(decl);
        function && function->isUsed)
      emitFunction(*function);
  return module;
}

void ModuleEmitter::emitValue(const ValueDecl &decl) {
  mlir::Location loc = locations.get(decl.loc);
  if (decl.form == ValueDecl::Form::Override && decl.isUsed)
    ir::OverrideOp::create(builder, loc, decl.name, decl.constant->str());
  if (!decl.address)
    return;
  const Type *type = decl.type;
  AddressSpace space = decl.address->space;
  if (space >= AddressSpace::Uniform)
    ir::BindingOp::create(builder, loc, decl.name, convertSpace(space),
                          decl.bindingPoint.group, decl.bindingPoint.binding,
                          decl.address->isWritable(), type->size,
                          type->scalar ? type->scalar->name : "",
                          /*source_name=*/mlir::StringAttr());
  else if (decl.isUsed)
    ir::GlobalOp::create(builder, loc, decl.name, convertSpace(space),
                         type->size, usefulAlignment(type),
                         /*zeroed=*/space == AddressSpace::Workgroup);
}

void ModuleEmitter::emitFunction(FunctionDecl &decl) {
  SmallVector<mlir::Type> inputs, results;
  appendTypes(decl.type, isLarge(decl.type) ? inputs : results);
  if (!decl.isCompute())
    for (const ValueDecl *param : decl.params)
      appendTypes(param->type, inputs);

  // No name of the shader's holds a period.
  std::string name = (decl.inPrelude ? "prelude." : "") + decl.name.str();
  auto function =
      mlir::func::FuncOp::create(builder, locations.get(decl.loc), name,
                                 builder.getFunctionType(inputs, results));
  if (!decl.isCompute())
    function.setPrivate();
  if (std::optional<ir::FmaPolicy> policy =
          ir::symbolizeFmaPolicy(decl.fmaPolicy))
    ir::setFmaPolicy(function, *policy);
  if (decl.has("native_f64"))
    ir::setNativeF64(function);
  functions[&decl] = function;
  FunctionEmitter(*this, function).emit(decl);
}

mlir::FlatSymbolRefAttr ModuleEmitter::getTable(const Constant &constant,
                                                mlir::Location loc) {
  mlir::FlatSymbolRefAttr &name = tables[&constant];
  if (name)
    return name;
  std::vector<int8_t> bytes(constant.type->size);
  constant.forEachScalar([&](const Constant &scalar, uint64_t offset) {
    for (uint64_t i = 0; i < scalar.type->size; ++i)
      bytes[offset + i] = static_cast<int8_t>(scalar.bits >> (8 * i));
  });
  name = mlir::FlatSymbolRefAttr::get(
      builder.getStringAttr("table." + Twine(tables.size())));
  ir::TableOp::create(builder, loc, name.getValue(), bytes);
  return name;
}

ir::PointerType ModuleEmitter::getPointerType(AddressSpace space) {
  return ir::PointerType::get(builder.getContext(), convertSpace(space));
}

void ModuleEmitter::appendTypes(const Type *type,
                                SmallVector<mlir::Type> &types) {
  if (type->kind == Type::Pointer) {
    types.push_back(getPointerType(type->space));
    if (passesLength(type->element))
      types.push_back(builder.getI32Type());
  } else if (isLarge(type)) {
    types.push_back(getPointerType(AddressSpace::Function));
  } else {
    forEachScalar(type, [&](const Type *scalar, uint64_t) {
      types.push_back(convertScalarType(builder, scalar));
    });
  }
}

} // namespace coral::wgsl
