//===- MergeAccesses.cpp - Wide loads and stores --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's vectoriser does not look at masked accesses, which is what every
// checked access is. Here accesses that share a base and a guard form a group
// until something that may touch the same variable comes between them. Loads
// then move up to the first of a wide access, and stores down to the last.

#include "Prepare/Prepare.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace coral;

namespace {

struct Member {
  MemoryAccess access;
  int64_t offset;
  unsigned bytes;
  /// Its place in the block.
  unsigned position;
};

struct Group {
  Value *base;
  const Value *variable;
  Value *guard;
  bool stores;
  SmallVector<Member, 4> members;
};

constexpr unsigned widestAccess = 16;
/// Bounds the work for each access.
constexpr unsigned mostOpenGroups = 48;
constexpr unsigned mostMembers = 128;
/// Zeroing this many result bytes costs more than choosing an address.
constexpr int64_t leastRedirectedBytes = 32;
constexpr int64_t zeroPageBytes = 1024;

} // namespace

static bool mayOverlap(const Group &a, const Group &b) {
  return a.variable == b.variable ||
         (a.base->getType() == b.base->getType() &&
          !(isIdentifiedObject(a.variable) && isIdentifiedObject(b.variable)));
}

static FixedVectorType *getVectorOf(Type *element, unsigned bytes) {
  return FixedVectorType::get(element,
                              8 * bytes / element->getScalarSizeInBits());
}

static void mergeLoads(const Group &group, ArrayRef<Member> run,
                       unsigned bytes) {
  IRBuilder<> builder(std::ranges::min(run, {}, &Member::position).access.inst);
  Value *address = builder.CreateConstGEP1_64(builder.getInt8Ty(), group.base,
                                              run[0].offset);
  Value *whole = createLoad(builder, getVectorOf(builder.getInt32Ty(), bytes),
                            address, Align(bytes), group.guard);
  for (const Member &member : run) {
    Value *lanes = builder.CreateBitCast(
        whole, getVectorOf(builder.getIntNTy(8 * member.bytes), bytes));
    Value *part = builder.CreateExtractElement(
        lanes, (member.offset - run[0].offset) / member.bytes);
    member.access.inst->replaceAllUsesWith(
        builder.CreateBitCast(part, member.access.type));
  }
}

static void mergeStores(const Group &group, ArrayRef<Member> run,
                        unsigned bytes) {
  IRBuilder<> builder(std::ranges::max(run, {}, &Member::position).access.inst);
  Value *whole = PoisonValue::get(getVectorOf(builder.getInt32Ty(), bytes));
  for (const Member &member : run) {
    Type *lane = builder.getIntNTy(8 * member.bytes);
    // Merging a load may have replaced the stored value since it was matched.
    Value *stored = member.access.inst->getOperand(0);
    whole = builder.CreateInsertElement(
        builder.CreateBitCast(whole, getVectorOf(lane, bytes)),
        builder.CreateBitCast(stored, lane),
        (member.offset - run[0].offset) / member.bytes);
  }
  Value *address = builder.CreateConstGEP1_64(builder.getInt8Ty(), group.base,
                                              run[0].offset);
  createStore(builder, whole, address, Align(bytes), group.guard);
}

/// The members from `first` on that exactly fill `bytes`, or none.
static ArrayRef<Member> findRun(ArrayRef<Member> members, unsigned bytes) {
  unsigned filled = 0, count = 0;
  for (; count < members.size() && filled < bytes;
       filled += members[count++].bytes)
    if (members[count].offset != members[0].offset + filled ||
        filled % members[count].bytes)
      return {};
  return filled == bytes && count > 1 ? members.take_front(count)
                                      : ArrayRef<Member>();
}

/// Lets a large guarded load read zeros from memory where its guard is false.
static void redirectToZeros(Group &group) {
  int64_t first = alignDown(group.members.front().offset, widestAccess);
  int64_t loaded = 0;
  for (const Member &member : group.members)
    loaded += member.bytes;
  if (group.stores || !group.guard ||
      group.members[0].access.getSpace() != GlobalSpace ||
      loaded < leastRedirectedBytes || first < 0 ||
      group.members.back().offset + group.members.back().bytes > zeroPageBytes)
    return;

  IRBuilder<> builder(
      std::ranges::min(group.members, {}, &Member::position).access.inst);
  Module &module = *builder.GetInsertBlock()->getModule();
  auto *type = ArrayType::get(builder.getInt8Ty(), zeroPageBytes);
  GlobalVariable *zeros = module.getOrInsertGlobal("coral.zeros", type, [&] {
    return new GlobalVariable(module, type, true, GlobalValue::InternalLinkage,
                              Constant::getNullValue(type), "coral.zeros",
                              nullptr, GlobalValue::NotThreadLocal,
                              GlobalSpace);
  });
  zeros->setAlignment(Align(widestAccess));
  group.base = builder.CreateSelect(std::exchange(group.guard, nullptr),
                                    group.base, zeros);
  for (Member &member : group.members) {
    MemoryAccess &access = member.access;
    builder.SetInsertPoint(access.inst);
    Value *address = builder.CreateConstGEP1_64(builder.getInt8Ty(), group.base,
                                                member.offset);
    access.align = commonAlignment(access.align, member.offset);
    LoadInst *load =
        builder.CreateAlignedLoad(access.type, address, access.align);
    access.inst->replaceAllUsesWith(load);
    std::exchange(access.inst, load)->eraseFromParent();
  }
}

static void merge(Group &group) {
  if (group.members.size() < 2)
    return;

  std::ranges::stable_sort(group.members, {}, &Member::offset);
  const DataLayout &layout = group.members[0].access.inst->getDataLayout();
  Align baseAlign(
      uint64_t(1) << std::min(
          computeKnownBits(group.base, layout).countMinTrailingZeros(), 4U));
  for (const Member &member : group.members)
    baseAlign = std::max(baseAlign,
                         commonAlignment(member.access.align, member.offset));
  redirectToZeros(group);

  for (ArrayRef<Member> rest = group.members; !rest.empty();) {
    Align align = std::max(rest[0].access.align,
                           commonAlignment(baseAlign, rest[0].offset));
    unsigned bytes = std::min<unsigned>(align.value(), widestAccess);
    while (bytes >= 8 && findRun(rest, bytes).empty())
      bytes /= 2;
    ArrayRef<Member> run = findRun(rest, bytes);
    rest = rest.drop_front(std::max<size_t>(run.size(), 1));
    if (run.empty())
      continue;
    (group.stores ? mergeStores : mergeLoads)(group, run, bytes);
    for (const Member &member : run)
      member.access.inst->eraseFromParent();
  }
}

static bool isMergeable(const MemoryAccess &access) {
  unsigned bits = access.type->getPrimitiveSizeInBits();
  return (bits == 32 || bits == 64) && access.getSpace() != ParamSpace &&
         access.getSpace() != ConstantSpace;
}

/// Whether `member`, which belongs to `home`, keeps later accesses out of
/// `group`.
static bool closes(const Group &group, const Group &home,
                   const Member &member) {
  if ((!group.stores && !home.stores) || !mayOverlap(group, home))
    return false;
  // A later load would move up past this store, to an offset not yet known.
  if (group.base != home.base || !group.stores)
    return true;
  return any_of(group.members, [&](const Member &other) {
    return other.offset < member.offset + member.bytes &&
           member.offset < other.offset + other.bytes;
  });
}

static std::vector<Group> collect(BasicBlock &block) {
  std::vector<Group> groups;
  SmallVector<size_t> open;
  for (auto [position, inst] : enumerate(block)) {
    if (!inst.mayReadOrWriteMemory())
      continue;
    std::optional<MemoryAccess> access = MemoryAccess::match(inst);
    if (!access) {
      open.clear();
      continue;
    }
    auto [base, offset] =
        sass::splitConstantOffset(*access->pointer, block.getDataLayout());
    Group home{base, getUnderlyingObjectAggressive(base), access->guard,
               access->stored != nullptr};
    Member member{*access, offset, access->getBytes(), unsigned(position)};
    erase_if(open, [&](size_t index) {
      return groups[index].members.size() >= mostMembers ||
             closes(groups[index], home, member);
    });
    // Bases are pointers and guards are bits, so neither is ever merged away.
    if (!isMergeable(*access))
      continue;
    auto *found = find_if(open, [&](size_t index) {
      const Group &group = groups[index];
      return group.base == base && group.guard == home.guard &&
             group.stores == home.stores;
    });
    if (found == open.end()) {
      if (open.size() == mostOpenGroups)
        open.erase(open.begin());
      found = &open.emplace_back(groups.size());
      groups.push_back(std::move(home));
    }
    groups[*found].members.push_back(member);
  }
  return groups;
}

void sass::mergeAccesses(Function &function) {
  // The back end places these variables, so their alignment is its choice.
  for (GlobalVariable &global : function.getParent()->globals())
    global.setAlignment(
        std::max(global.getAlign().valueOrOne(), Align(widestAccess)));
  for (Instruction &inst : function.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&inst))
      variable->setAlignment(
          std::max(variable->getAlign(), Align(widestAccess)));

  for (BasicBlock &block : function)
    for (Group &group : collect(block))
      merge(group);
}
