//===- WarpForms.cpp - Barriers, warp instructions and special registers --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"
#include "coral/Import/PTX/Import.h"

using namespace llvm;

namespace coral::ptx {

static Value *callNVVM(Emitter &e, const Twine &name, Values arguments = {}) {
  return e.CreateIntrinsic(
      Intrinsic::lookupIntrinsicID(("llvm.nvvm." + name).str()), arguments);
}

static StringRef pick(Emitter &e, std::initializer_list<StringRef> modifiers) {
  return *find_if(modifiers,
                  [&](StringRef modifier) { return e.has(modifier); });
}

/// Stands for the shared memory that CUDA sets aside in every block, where
/// cooperative groups keep the state of tiles wider than a warp.
static Value *getReservedMemory(Emitter &e) {
  Type *type = ArrayType::get(e.getInt8Ty(), 1024);
  return e.getModule().getOrInsertGlobal(reservedMemoryName, type, [&] {
    auto *memory = new GlobalVariable(
        e.getModule(), type, false, GlobalValue::InternalLinkage,
        UndefValue::get(type), reservedMemoryName, nullptr,
        GlobalValue::NotThreadLocal, getAddressSpace(Space::Shared));
    memory->setAlignment(Align(16));
    return memory;
  });
}

Value *readSpecialRegister(Emitter &e, const Operand &operand) {
  StringRef name = operand.name, axis = operand.component;
  if (!name.consume_front("%"))
    return nullptr;
  auto read = [&](const Twine &which) {
    return callNVVM(e, "read.ptx.sreg." + which);
  };
  if (is_contained({"tid", "ntid", "ctaid", "nctaid"}, name))
    return is_contained({"x", "y", "z"}, axis) ? read(name + "." + axis)
           : axis == "w"                       ? e.getInt32(0)
                                               : nullptr;
  if (!axis.empty())
    return nullptr;
  if (name.consume_front("lanemask_"))
    return is_contained({"eq", "lt", "le", "gt", "ge"}, name)
               ? read("lanemask." + name)
               : nullptr;
  if (name == "reserved_smem_offset_1")
    return e.toAddress(getReservedMemory(e), 32);
  if (name == "clock_hi" || name == "globaltimer_hi" ||
      name == "globaltimer_lo")
    return e.extract(read(name == "clock_hi" ? "clock64" : "globaltimer"),
                     name.ends_with("hi") ? 32 : 0, 32);
  return is_contained({"laneid", "warpid", "nwarpid", "smid", "nsmid", "gridid",
                       "clock", "clock64", "globaltimer", "dynamic_smem_size",
                       "total_smem_size"},
                      name)
             ? read(name)
             : nullptr;
}

/// The sources are the barrier's number, perhaps a count of threads, and for a
/// reduction a predicate.
static Value *barrier(Emitter &e, Values sources) {
  SmallVector<Value *, 3> x(
      make_filter_range(sources, [](Value *source) { return source; }));
  bool hasCount = x.size() == 2,
       isAligned = e.getOpcode() == "bar" || e.has("aligned");
  std::string name = "barrier.cta." + pick(e, {"sync", "arrive", "red"}).str();
  if (e.has("red")) {
    ArrayRef<Operand> operands = e.getOperands();
    if ((hasCount = operands.size() == 4))
      x.push_back(e.read(operands[2], DataType::ofBits(32)));
    x.push_back(e.read(operands.back(), *DataType::find("pred")));
    name += "." + pick(e, {"popc", "and", "or"}).str();
  }
  if (auto *number = dyn_cast<ConstantInt>(x[0]); number && number->uge(16))
    return e.fail("needs a barrier's number from 0 to 15");
  return callNVVM(
      e, name + (isAligned ? ".aligned" : "") + (hasCount ? ".count" : ".all"),
      x);
}

/// Without `.sync` there is no such operand, and the lanes that are here count.
static Value *getMembers(Emitter &e, Values x) {
  return e.has("sync") ? x.back() : callNVVM(e, "activemask");
}

static Value *ballot(Emitter &e, Value *members, Value *vote) {
  return callNVVM(e, "vote.ballot.sync", {members, vote});
}

/// Whether the lane to read lies within the segment that `control` describes.
static Value *isSourceValid(Emitter &e, Value *operand, Value *control) {
  Value *lane = callNVVM(e, "read.ptx.sreg.laneid"),
        *segment = e.CreateAnd(e.CreateLShr(control, 8), 31);
  auto inSegment = [&](Value *low) {
    return e.CreateOr(e.CreateAnd(lane, segment),
                      e.CreateAnd(e.CreateAnd(low, 31), e.CreateNot(segment)));
  };
  operand = e.CreateAnd(operand, 31);
  if (e.has("up"))
    return e.CreateICmpSGE(e.CreateSub(lane, operand), inSegment(control));
  return e.CreateICmpSLE(e.has("down")   ? e.CreateAdd(lane, operand)
                         : e.has("bfly") ? e.CreateXor(lane, operand)
                                         : inSegment(operand),
                         inSegment(control));
}

static Value *shuffle(Emitter &e, Values x) {
  if (e.wantsSecondResult())
    e.setSecondResult(isSourceValid(e, x[1], x[2]));
  return callNVVM(
      e, "shfl.sync." + pick(e, {"up", "down", "bfly", "idx"}) + ".i32",
      {getMembers(e, x), x[0], x[1], x[2]});
}

static Value *vote(Emitter &e, Values x) {
  Value *members = getMembers(e, x);
  auto poll = [&](StringRef how) {
    return callNVVM(e, "vote." + how + ".sync", {members, x[0]});
  };
  if (!e.has("uni"))
    return poll(pick(e, {"all", "any", "ballot"}));
  Value *all = poll("all");
  return e.CreateICmpEQ(all, poll("any"));
}

static Value *match(Emitter &e, Values x) {
  Value *peers = x[1];
  for (unsigned at = 0; at < e.getType().bits; at += 32)
    peers = e.CreateAnd(peers, callNVVM(e, "match.any.sync.i32",
                                        {x[1], e.extract(x[0], at, 32)}));
  if (e.has("any"))
    return peers;
  Value *isUnanimous = e.CreateICmpEQ(peers, ballot(e, x[1], e.getTrue()));
  e.setSecondResult(isUnanimous);
  return e.CreateSelect(isUnanimous, peers, e.getInt32(0));
}

static Value *reduce(Emitter &e, Values x) {
  StringRef operation = pick(e, {"add", "min", "max", "and", "or", "xor"});
  return callNVVM(e,
                  (operation.starts_with("m") && !e.isSigned()
                       ? "redux.sync.u"
                       : "redux.sync.") +
                      operation,
                  x);
}

static Value *elect(Emitter &e, Values x) {
  Value *leader = e.CreateBinaryIntrinsic(
      Intrinsic::cttz, ballot(e, x[0], e.getTrue()), e.getFalse());
  e.setSecondResult(
      e.CreateICmpEQ(leader, callNVVM(e, "read.ptx.sreg.laneid")));
  return leader;
}

ArrayRef<Form> getWarpForms() {
  using E = Emitter;
  constexpr Form::Kind effect = Form::Effect;
  // clang-format off
  static const Form forms[] = {
      {"bar|barrier ?cta sync ?aligned", "u?u", barrier, effect},
      {"bar|barrier ?cta arrive ?aligned", "uu", barrier, effect},
      {"bar|barrier ?cta red popc ?aligned u32", "u=u*?*", barrier, effect},
      {"bar|barrier ?cta red and|or ?aligned pred", "p=u*?*", barrier, effect},
      {"bar warp sync", "u", [](E &e, Values x) {
         return callNVVM(e, "bar.warp.sync", x); }, effect},
      {"shfl sync up|down|bfly|idx b32", "u=uuuu", shuffle, effect},
      {"shfl up|down|bfly|idx b32", "u=uuu", shuffle, effect},
      {"vote sync all|any|uni pred", "p=pu", vote, effect},
      {"vote sync ballot b32", "u=pu", vote, effect},
      {"vote all|any|uni pred", "p=p", vote, effect},
      {"vote ballot b32", "u=p", vote, effect},
      {"match any|all sync b32|b64", "u=tu", match, effect},
      {"redux sync add|min|max Word", "u=uu", reduce, effect},
      {"redux sync Logic b32", "u=uu", reduce, effect},
      {"elect sync", "u=u", elect, effect},
      {"activemask b32", "u=", [](E &e, Values) {
         return callNVVM(e, "activemask"); }, effect},
      {"nanosleep u32", "u", [](E &e, Values x) {
         return callNVVM(e, "nanosleep", x); }, effect},
      {"griddepcontrol wait|launch_dependents", "", [](E &e, Values) {
         return callNVVM(e, e.has("wait") ? "griddepcontrol.wait" : "griddepcontrol.launch.dependents"); }, effect},
  };
  // clang-format on
  return forms;
}

} // namespace coral::ptx
