//===- Trial.h - Runs one workgroup on made-up inputs ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An interpreter of the waist that takes all lanes through the code together.
// Ids are exact; parameters and buffers are invented, and each value records
// which of those it came from. So what a trial shows really happens for some
// input, and an observer can tell whether it happens for every input.

#ifndef CORAL_LIB_EXPLAIN_TRIAL_TRIAL_H
#define CORAL_LIB_EXPLAIN_TRIAL_TRIAL_H

#include "coral/Binary/KernelInfo.h"
#include "coral/Explain/Report.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InstrTypes.h"

namespace coral::explain {

/// The inventions that a value depends on, as bits.
enum Taint : uint8_t {
  Exact = 0,
  FromLaunch = 1,   ///< Parameters, sizes of buffers, the number of workgroups.
  FromWarpData = 2, ///< Data that is the same throughout a warp.
  FromLaneData = 4,
  FromData = FromWarpData | FromLaneData,
};

struct Cell {
  uint64_t bits = 0;
  uint8_t taint = Exact;
};

/// Local invocation indices, in ascending order.
using Lanes = llvm::ArrayRef<uint16_t>;

/// Calls `action` with the lanes of each warp.
void forEachWarp(Lanes lanes, llvm::function_ref<void(Lanes)> action);

/// A variable or a buffer.
struct Object {
  std::string name;
  Kind space = Kind::Global;
  uint64_t address = 0, size = 0;
  /// If it is a constant with known contents.
  llvm::Constant *contents = nullptr;
  bool isParameter = false;
  /// The bytes and their taints; for Local, one lane's after another's.
  std::vector<uint8_t> bytes, taints;
};

struct TrialAccess {
  llvm::Instruction &inst;
  const Object &object;
  AccessKind kind;
  unsigned bytes;
  /// It is atomic or volatile.
  bool isOrdered;
  /// The mask of a masked access, or null.
  llvm::Value *mask;
  Lanes lanes;
  // Both are indexed by lane.
  llvm::ArrayRef<Cell> addresses;
  /// Whether a write changed the memory.
  llvm::ArrayRef<uint8_t> changes;
};

class TrialObserver {
public:
  virtual ~TrialObserver() = default;

  virtual void onBlock(llvm::BasicBlock &block, Lanes lanes) {}
  /// `targets` is indexed by lane.
  virtual void onBranch(llvm::Instruction &branch, Lanes lanes,
                        llvm::ArrayRef<llvm::BasicBlock *> targets,
                        uint8_t taint) {}
  virtual void onAccess(const TrialAccess &access) {}
  virtual void onBarrier(llvm::Instruction &barrier, Lanes lanes) {}
  virtual void onWarpBarrier(Lanes lanes) {}
  virtual void onFence(Lanes lanes) {}
  virtual void onExit(Lanes lanes, bool isTrap) {}
};

struct TrialOptions {
  std::array<uint32_t, 3> block;
  /// Only so many of the first lanes run.
  unsigned mostLanes = 1024;
  /// The value of every integer parameter, and the size of every buffer.
  uint64_t integers = 1024, bufferBytes = uint64_t(1) << 34;
  /// An outermost loop whose end depends on inventions is left after so many
  /// rounds, and inner ones sooner.
  unsigned inventedRounds = 16;
  /// Lets the first rounds of a long counted loop stand for all of them.
  bool extrapolates = false;
  /// If set, branches that depend on inventions go to these blocks, once each.
  llvm::DenseSet<llvm::BasicBlock *> *wanted = nullptr;
};

class Trial {
public:
  Trial(llvm::Function &kernel, const binary::KernelInfo &info,
        const TrialOptions &options);
  ~Trial();

  /// Always ends, if need be by cutting loops short.
  void run(TrialObserver &watcher);

  unsigned getNumLanes() const { return numLanes; }
  /// How many executions the present one stands for.
  double getWeight() const { return weight; }
  /// False once lanes have been taken out of a loop in a way that no input
  /// could cause.
  bool isFaithful() const { return faithful; }
  /// What decided that a lane came to this instruction.
  uint8_t getPathTaint(llvm::Instruction &inst, unsigned lane);

private:
  /// A value's elements in each lane.
  struct View {
    Cell *cells;
    unsigned laneStep, elementStep;

    Cell &operator()(unsigned lane, unsigned element = 0) const {
      return cells[lane * laneStep + element * elementStep];
    }
  };
  using LaneList = llvm::SmallVector<uint16_t, 0>;

  // Control.cpp
  struct Shape;
  struct Frame;
  struct Round;
  Shape &getShape(llvm::Function &function);
  void runFunction(llvm::Function &function, Lanes lanes, llvm::Value *result);
  void runRegion(Frame &frame, Round *round);
  void runLoop(Frame &frame, Round round);
  void runBlock(Frame &frame, llvm::BasicBlock &block, Round *round);
  void branch(Frame &frame, llvm::Instruction &inst, Lanes lanes, Round *round);
  llvm::BasicBlock *overrule(llvm::Instruction &inst, Lanes lanes,
                             uint8_t taint, Round *round);
  void follow(Frame &frame, llvm::BasicBlock &from, llvm::BasicBlock &to,
              Lanes lanes);
  void call(llvm::CallBase &inst, LaneList &lanes);
  void end(Lanes lanes, bool isTrap);

  // Values.cpp
  static unsigned countElements(llvm::Type *type);
  View get(llvm::Value *value);
  void flatten(llvm::Constant *constant, llvm::SmallVectorImpl<Cell> &cells);
  void copy(llvm::Value *to, llvm::Value *from, Lanes lanes);
  void evaluate(llvm::Instruction &inst, Lanes lanes);
  bool evaluateElementwise(llvm::Instruction &inst, Lanes lanes);
  bool evaluateStructure(llvm::Instruction &inst, Lanes lanes);
  bool evaluateId(llvm::CallBase &inst, Lanes lanes);
  bool evaluateCollective(llvm::CallBase &inst, Lanes lanes);
  void evaluateAddress(llvm::Instruction &inst, Lanes lanes);
  void invent(llvm::Instruction &inst, Lanes lanes);

  // Memory.cpp
  void bindArguments();
  Object &getObject(llvm::Value *variable);
  Object &findObject(uint64_t address);
  bool accessMemory(llvm::Instruction &inst, Lanes lanes);
  void transfer(llvm::Instruction &inst, Lanes lanes, llvm::Value *pointer,
                llvm::Value *stored, llvm::Value *mask);
  void update(llvm::Instruction &inst, Lanes lanes);
  void copyBytes(llvm::CallBase &inst, Lanes lanes);
  void report(llvm::Instruction &inst, AccessKind kind, unsigned bytes,
              llvm::Value *mask, Lanes lanes);
  Cell read(uint64_t address, llvm::Type *type, unsigned lane, uint8_t spread);
  bool write(uint64_t address, unsigned bytes, unsigned lane, Cell value);
  uint64_t inventUniform(llvm::Type *type, uint64_t seed) const;

  llvm::Function &kernel;
  const binary::KernelInfo &info;
  const llvm::DataLayout &layout;
  TrialOptions options;
  TrialObserver *observer = nullptr;
  unsigned numLanes;

  llvm::DenseMap<llvm::Value *, std::vector<Cell>> values;
  llvm::DenseMap<llvm::Function *, std::unique_ptr<Shape>> shapes;
  llvm::DenseSet<llvm::Function *> running;
  std::vector<bool> ended;
  /// Instructions, counted for each lane.
  uint64_t steps = 0;
  double weight = 1;
  bool faithful = true;

  std::vector<std::unique_ptr<Object>> sharedObjects, otherObjects;
  llvm::DenseMap<llvm::Value *, Object *> objects;
  Object unknownBuffer;
  /// Of global memory, only the cells that atomics have changed are kept.
  std::unordered_map<uint64_t, uint64_t> atomicCells;
  std::vector<Cell> addresses;
  std::vector<uint8_t> changes;
};

} // namespace coral::explain

#endif // CORAL_LIB_EXPLAIN_TRIAL_TRIAL_H
