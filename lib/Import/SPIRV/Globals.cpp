//===- Globals.cpp - What all functions of a module share -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Globals.h"

#include "Instructions.h"

using namespace coral;
using namespace coral::spirv;

LogicalResult Globals::declare() {
  for (const Instruction *inst : module.getPreamble()) {
    if (TypeTable::isDeclaration(*inst))
      types.declare(*inst, inst->opcode == spv::OpTypeArray
                               ? constants.getInteger(inst->operands[1])
                               : 0);
    else if (Constants::isDeclaration(*inst) &&
             failed(constants.declare(*inst)))
      return failure();
  }
  declareBindings();
  tableContents = findConstantArrays(module, constants);
  return constants.checkOverrides();
}

std::string Globals::claimSymbol(StringRef name, StringRef fallback) {
  // glslang appends the parameter types to a function's name.
  name = name.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  if (name.empty())
    name = fallback;
  unsigned earlier = symbolUses[name]++;
  return earlier ? (name + "." + llvm::Twine(earlier)).str() : name.str();
}

//===----------------------------------------------------------------------===//
// Bindings
//===----------------------------------------------------------------------===//

static bool isBinding(const Instruction &inst) {
  return inst.opcode == spv::OpVariable &&
         llvm::is_contained({spv::StorageClassStorageBuffer,
                             spv::StorageClassUniform,
                             spv::StorageClassPushConstant},
                            inst.operands[0]);
}

std::optional<std::string> Globals::getRefusal(const Instruction &variable) {
  const DataType &pointer = types.get(variable.type);
  if (pointer.refusal)
    return *pointer.refusal;
  if (pointer.storage != variable.operands[0] ||
      !isa<ir::PointerType>(pointer.scalar))
    return "its type does not match its storage class";
  const DataType &type = types.getPointee(pointer);
  if (type.refusal)
    return *type.refusal;
  if (isBinding(variable) && type.isSequence() &&
      type.element->kind >= DataType::Array)
    return "descriptor arrays are not supported; give each buffer a binding of "
           "its own";
  return std::nullopt;
}

void Globals::declareBindings() {
  llvm::DenseSet<std::pair<uint64_t, uint64_t>> taken;
  SmallVector<std::pair<const Instruction *, uint32_t>> unnumbered;
  for (const Instruction *variable : module.getPreamble()) {
    if (!isBinding(*variable) || getRefusal(*variable))
      continue;
    Id id = variable->result;
    uint32_t group =
        module.getDecoration(id, spv::DecorationDescriptorSet).value_or(0);
    if (variable->operands[0] == spv::StorageClassPushConstant) {
      declareBinding(*variable, 0, 0);
    } else if (auto binding =
                   module.getDecoration(id, spv::DecorationBinding)) {
      taken.insert({group, *binding});
      declareBinding(*variable, group, *binding);
    } else {
      unnumbered.emplace_back(variable, group);
    }
  }
  llvm::DenseMap<uint64_t, uint32_t> nextFree;
  for (auto [variable, group] : unnumbered) {
    uint32_t &binding = nextFree[group];
    while (!taken.insert({group, binding}).second)
      ++binding;
    mlir::emitWarning(module.origin)
        << "the buffer " << module.describe(variable->result)
        << " has no binding, and gets " << group << ":" << binding;
    declareBinding(*variable, group, binding);
  }
}

static Access getDeclaredAccess(const Module &module, Id variable,
                                const DataType &type) {
  auto has = [&](spv::Decoration decoration) {
    return module.getDecoration(variable, decoration).has_value();
  };
  return {&type, has(spv::DecorationVolatile) || has(spv::DecorationCoherent),
          has(spv::DecorationNonWritable)};
}

void Globals::declareBinding(const Instruction &variable, uint32_t group,
                             uint32_t binding) {
  const DataType &pointer = types.get(variable.type);
  const DataType &type = types.getPointee(pointer);
  // Before SPIR-V 1.3 a storage buffer was a kind of uniform block.
  ir::Space space = module.getDecoration(type.id, spv::DecorationBufferBlock) &&
                            pointer.storage == spv::StorageClassUniform
                        ? ir::Space::Storage
                        : cast<ir::PointerType>(pointer.scalar).getSpace();
  Access access = getDeclaredAccess(module, variable.result, type);
  access.isReadOnly |= space != ir::Space::Storage ||
                       (type.kind == DataType::Struct &&
                        llvm::all_of(type.members, [](auto &member) {
                          return member.isReadOnly;
                        }));

  // A block without an instance name is known by its own.
  StringRef name = module.getName(variable.result);
  if (name.empty())
    name = module.getName(type.id);
  std::string symbol = claimSymbol(name, "buffer");
  auto op = ir::BindingOp::create(
      builder, module.origin, symbol, space, group, binding, !access.isReadOnly,
      type.size, type.leaf ? type.leaf->getScalarName() : "",
      name.empty() || name == symbol ? nullptr : builder.getStringAttr(name));
  symbols[variable.result] = {mlir::SymbolRefAttr::get(op), space, access};
}

//===----------------------------------------------------------------------===//
// Uses
//===----------------------------------------------------------------------===//

static Value getAddress(Emitter &e, mlir::FlatSymbolRefAttr symbol,
                        ir::Space space) {
  return e.create<ir::AddressOfOp>(
      ir::PointerType::get(symbol.getContext(), space), symbol);
}

Globals::Symbol Globals::declareGlobal(const Instruction &variable,
                                       const DataType &type) {
  ir::Space space =
      cast<ir::PointerType>(types.get(variable.type).scalar).getSpace();
  bool isWorkgroup = space == ir::Space::Workgroup;
  bool isBlock =
      isWorkgroup && module.getDecoration(type.id, spv::DecorationBlock) &&
      module.hasCapability(spv::CapabilityWorkgroupMemoryExplicitLayoutKHR);
  // Lets neighbouring elements move in one access.
  uint32_t alignment =
      isBlock || (isWorkgroup && type.size >= 16) ? 16 : type.alignment;
  uint64_t size =
      llvm::alignTo(std::max<uint64_t>(type.size, 1), type.alignment);

  ir::GlobalOp global = isBlock ? workgroupBlocks : nullptr;
  if (!global)
    global = ir::GlobalOp::create(
        builder, module.origin,
        claimSymbol(module.getName(variable.result), "variable"), space, size,
        alignment);
  if (isBlock)
    workgroupBlocks = global;
  global.setSize(std::max(global.getSize(), size));
  if (isWorkgroup && variable.operands.size() > 1)
    global.setZeroed(true);
  return {mlir::SymbolRefAttr::get(global), space,
          getDeclaredAccess(module, variable.result, type)};
}

Value Globals::useTable(Emitter &e, Id constant) {
  Symbol &symbol = symbols[constant];
  if (!symbol.name)
    symbol.name = mlir::SymbolRefAttr::get(ir::TableOp::create(
        builder, module.origin, claimSymbol(module.getName(constant), "table"),
        constants.find(constant)->getBytes()));
  return getAddress(e, symbol.name, ir::Space::Constant);
}

std::optional<Object> Globals::useTableOf(Emitter &e,
                                          const Instruction &variable) {
  Id constant = tableContents.lookup(variable.result);
  if (!constant)
    return std::nullopt;
  return Object{.type = &types.get(variable.type),
                .scalars = {useTable(e, constant)},
                .access = {constants.find(constant)->type}};
}

FailureOr<Object> Globals::useBuiltin(Emitter &e, const Instruction &variable,
                                      const Instruction &user) {
  auto builtin = module.getDecoration(variable.result, spv::DecorationBuiltIn);
  if (!builtin)
    return module.emitError(user) << "a compute shader cannot have the input "
                                  << module.describe(variable.result);
  const DataType &pointer = types.get(variable.type);
  const DataType &type = types.getPointee(pointer);
  Object value{&type, emitBuiltin(e, spv::BuiltIn(*builtin))};
  if (value.scalars.size() != type.scalarCount || !type.leaf ||
      type.leaf->kind != DataType::Int)
    return module.emitError(user)
           << "the built-in "
           << Module::spell(spv::OpDecorate, {1, spv::DecorationBuiltIn},
                            *builtin)
           << (value.scalars.empty() ? " is not supported"
                                     : " has the wrong type");
  for (Value &scalar : value.scalars)
    scalar = e.resize(scalar, type.leaf->scalar, Signedness::Unsigned);
  Place place = allocate(e, type);
  store(e, value, place);
  return Object{
      .type = &pointer, .scalars = {place.pointer}, .access = place.access};
}

FailureOr<Object> Globals::useVariable(Emitter &e, const Instruction &variable,
                                       const Instruction &user) {
  Id id = variable.result;
  if (std::optional<std::string> refusal = getRefusal(variable))
    return module.emitError(user)
           << "cannot use " << module.describe(id) << ": " << *refusal;
  const DataType &pointer = types.get(variable.type);
  if (pointer.storage == spv::StorageClassInput)
    return useBuiltin(e, variable, user);
  if (std::optional<Object> table = useTableOf(e, variable))
    return std::move(*table);
  if (!symbols.contains(id)) {
    const DataType &type = types.getPointee(pointer);
    if (failed(checkValueType(module, user, type)))
      return failure();
    Symbol symbol = declareGlobal(variable, type);
    symbols[id] = symbol;
  }
  const Symbol &symbol = symbols[id];
  return Object{.type = &pointer,
                .scalars = {getAddress(e, symbol.name, symbol.space)},
                .access = symbol.access};
}

FailureOr<Object> Globals::use(Emitter &e, Id id, const Instruction &user) {
  const Instruction *definition = module.getDefinition(id);
  if (definition && definition->opcode == spv::OpVariable &&
      definition->operands[0] != spv::StorageClassFunction)
    return useVariable(e, *definition, user);
  if (definition && definition->type &&
      failed(checkValueType(module, user, types.get(definition->type))))
    return failure();
  const Constant *constant = constants.find(id);
  if (!constant)
    return module.emitError(user) << "invalid SPIR-V: " << module.describe(id)
                                  << " is not a value here";
  if (constant->isNull())
    return createNull(e, *constant->type);
  if (constant->type->isLarge())
    return Object{.type = constant->type, .memory = useTable(e, id)};
  return Object{constant->type, materialize(e, *constant)};
}
