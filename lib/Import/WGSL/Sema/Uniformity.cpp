//===- Uniformity.cpp - Uniformity analysis -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Follows the section "Uniformity" of the WGSL specification. Each function
// becomes a graph whose nodes are values and points of control flow, with an
// edge to each node that must be uniform for this one to be. A collective call
// is wrong if its node leads to a source of non-uniformity. What leads only to
// the function's inputs goes into a summary, for its callers to check.

#include "Sema/Analyses.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace coral::wgsl {
namespace {

using NodeId = uint32_t;

class Graph {
public:
  NodeId add(ArrayRef<NodeId> needs = {}) {
    nodes.push_back({{needs.begin(), needs.end()}, {}, {}});
    return nodes.size() - 1;
  }
  /// A value that may differ between invocations.
  NodeId addSource(SMLoc loc, StringRef name) {
    nodes.push_back({{}, loc, name});
    return nodes.size() - 1;
  }
  void addEdge(NodeId from, NodeId to) { nodes[from].needs.push_back(to); }

  /// For each node, a source that it leads to, if any.
  std::vector<std::optional<NodeId>> findSources() const {
    std::vector<SmallVector<NodeId, 2>> users(nodes.size());
    std::vector<std::optional<NodeId>> sources(nodes.size());
    std::vector<NodeId> queue;
    for (auto [id, node] : llvm::enumerate(nodes)) {
      for (NodeId needed : node.needs)
        users[needed].push_back(id);
      if (node.loc.isValid())
        sources[id] = queue.emplace_back(id);
    }
    for (size_t i = 0; i < queue.size(); ++i)
      for (NodeId user : users[queue[i]])
        if (!sources[user]) {
          sources[user] = sources[queue[i]];
          queue.push_back(user);
        }
    return sources;
  }

  /// Those of the first `count` nodes that `roots` lead to.
  SmallVector<NodeId> findInputs(ArrayRef<NodeId> roots, NodeId count) const {
    llvm::SetVector<NodeId> reached(roots.begin(), roots.end());
    for (size_t i = 0; i < reached.size(); ++i)
      reached.insert_range(nodes[reached[i]].needs);
    return SmallVector<NodeId>(llvm::make_filter_range(
        reached, [&](NodeId id) { return id < count; }));
  }

  struct Node {
    SmallVector<NodeId, 2> needs;
    /// Of a source.
    SMLoc loc;
    StringRef name;
  };
  std::vector<Node> nodes;
};

/// A function's inputs are its first nodes: the control flow at its start, then
/// for each parameter its value and what it points to.
constexpr NodeId entryFlow = 0;
NodeId valueInput(size_t param) { return 1 + 2 * param; }
NodeId contentsInput(size_t param) { return 2 + 2 * param; }

struct Summary {
  struct Output {
    bool mayVary = false;
    SmallVector<NodeId> inputs;
  };

  /// The inputs that must be uniform, one call that wants it so, and how much.
  SmallVector<NodeId> required;
  const CallExpr *collective = nullptr;
  Severity severity = Severity::Off;
  Output result;
  /// For each parameter, what it points to afterwards.
  SmallVector<Output> contents;
};

using Summaries = llvm::DenseMap<const Decl *, Summary>;

/// Whether the analysis follows the values that pass through `root`.
bool isTracked(const ValueDecl *root) {
  return (root->address ? root->address : root->type)->space ==
         AddressSpace::Function;
}

bool isSameInSubgroup(Builtin builtin) {
  using enum Builtin;
  return llvm::is_contained({SubgroupAdd, SubgroupAll, SubgroupAnd, SubgroupAny,
                             SubgroupBallot, SubgroupBroadcast,
                             SubgroupBroadcastFirst, SubgroupMax, SubgroupMin,
                             SubgroupMul, SubgroupOr, SubgroupXor},
                            builtin);
}

/// The severity that `diagnostic` filters give to `subgroup_uniformity`.
Severity filterSeverity(ArrayRef<Attribute> attributes, Severity severity) {
  for (const Attribute &filter : attributes) {
    if (filter.name != "diagnostic" ||
        cast<NameExpr>(filter.args[1])->name != "subgroup_uniformity")
      continue;
    StringRef name = cast<NameExpr>(filter.args[0])->name;
    severity = name == "error"     ? Severity::Error
               : name == "warning" ? Severity::Warning
               : name == "info"    ? Severity::Info
                                   : Severity::Off;
  }
  return severity;
}

class FunctionAnalysis {
public:
  /// `checked` is the class of the calls to check, and so names the invocations
  /// among which values must agree.
  FunctionAnalysis(const FunctionDecl &function, BuiltinClass checked,
                   Severity severity, const Summaries &summaries,
                   Diagnostics &diags)
      : function(function), checked(checked), summaries(summaries),
        diags(diags),
        subgroupSeverity(filterSeverity(function.attributes, severity)) {}

  Summary run();

private:
  /// The variables that a statement changes, each with a node.
  using State = SmallVector<std::pair<const ValueDecl *, NodeId>>;

  struct Requirement {
    NodeId node;
    const CallExpr *call;
    const CallExpr *collective;
    Severity severity;
  };

  bool varies(const ValueDecl &input) const;
  void report(const Requirement &requirement, const Graph::Node &source);

  State capture(const Stmt &stmt);
  State makeJoin(State state);
  void flowInto(const State &join);
  void resume(const State &state);

  void visit(const Stmt &stmt);
  void visitDecl(const Decl &decl);
  void visitAssignment(const AssignStmt &stmt);
  void visitIf(const IfStmt &stmt);
  void visitSwitch(const SwitchStmt &stmt);
  void visitLoop(const LoopStmt &stmt);
  void visitBranch(const Stmt &body, NodeId condition, const State &exit,
                   NodeId after);

  NodeId value(const Expr &expr);
  NodeId contents(const Expr &view, const Type *pointer);
  NodeId evaluate(const Expr &expr);
  NodeId evaluateChain(const BinaryExpr &outermost);
  NodeId evaluateCall(const CallExpr &call);
  NodeId evaluateBuiltin(const CallExpr &call, NodeId args);

  const FunctionDecl &function;
  BuiltinClass checked;
  const Summaries &summaries;
  Diagnostics &diags;
  Severity subgroupSeverity;

  Graph graph;
  SmallVector<Requirement> requirements;
  NodeId flow = entryFlow;
  NodeId result = 0;
  /// The values of lets and parameters.
  llvm::DenseMap<const Decl *, NodeId> values;
  /// What each tracked variable holds at this point.
  llvm::DenseMap<const ValueDecl *, NodeId> held;
  State atReturn;
  const State *atBreak = nullptr;
  const State *atContinue = nullptr;
};

bool FunctionAnalysis::varies(const ValueDecl &input) const {
  if (!input.builtin)
    return llvm::any_of(
        input.type->decl->members,
        [&](const ValueDecl *member) { return varies(*member); });
  using enum BuiltinValue;
  if (input.builtin == SubgroupId)
    return checked == BuiltinClass::Barrier;
  return !llvm::is_contained(
      {WorkgroupId, WorkgroupIndex, NumWorkgroups, SubgroupSize, NumSubgroups},
      *input.builtin);
}

Summary FunctionAnalysis::run() {
  NodeId inputs = valueInput(function.params.size());
  graph.nodes.resize(inputs);
  for (auto [i, param] : llvm::enumerate(function.params)) {
    values[param] = function.isCompute() && varies(*param)
                        ? graph.addSource(param->loc, param->name)
                        : valueInput(i);
    held[param] = contentsInput(i);
  }
  result = graph.add();
  atReturn = makeJoin(capture(*function.body));
  visit(*function.body);
  if (function.body->behaviors & Next)
    flowInto(atReturn);

  std::vector<std::optional<NodeId>> sources = graph.findSources();
  Summary summary;
  SmallVector<NodeId> open;
  bool hasReported = false;
  for (const Requirement &requirement : requirements) {
    if (std::optional<NodeId> source = sources[requirement.node]) {
      // One early return spoils every barrier after it.
      if (!std::exchange(hasReported, true))
        report(requirement, graph.nodes[*source]);
      continue;
    }
    open.push_back(requirement.node);
    if (requirement.severity > summary.severity) {
      summary.severity = requirement.severity;
      summary.collective = requirement.collective;
    }
  }
  summary.required = graph.findInputs(open, inputs);

  auto summarize = [&](NodeId node) {
    return Summary::Output{sources[node].has_value(),
                           graph.findInputs(node, inputs)};
  };
  summary.result = summarize(result);
  resume(atReturn);
  for (const ValueDecl *param : function.params)
    summary.contents.push_back(param->isWritten ? summarize(held[param])
                                                : Summary::Output());
  return summary;
}

void FunctionAnalysis::report(const Requirement &requirement,
                              const Graph::Node &source) {
  const CallExpr &call = *requirement.call,
                 &collective = *requirement.collective;
  StringRef group = checked == BuiltinClass::Barrier ? "workgroup" : "subgroup";
  Diagnostic &message = diags.report(
      requirement.severity, call.loc,
      quote(call.callee->name) + " must be reached alike by the whole " +
          group + ", but control flow may not be uniform");
  if (&call != &collective)
    message.note(collective.loc,
                 "it leads to this " + quote(collective.callee->name));
  message.note(source.loc, "it depends on " + quote(source.name) +
                               ", which may differ between invocations");
}

//===----------------------------------------------------------------------===//
// The values of variables where control flow joins
//===----------------------------------------------------------------------===//

FunctionAnalysis::State FunctionAnalysis::capture(const Stmt &stmt) {
  llvm::SmallSetVector<const ValueDecl *, 8> written;
  for (auto [root, writes] : function.accesses.slice(
           stmt.firstAccess, stmt.endAccess - stmt.firstAccess))
    if (writes && held.contains(root))
      written.insert(root);
  State state;
  for (const ValueDecl *variable : written)
    state.emplace_back(variable, held[variable]);
  return state;
}

FunctionAnalysis::State FunctionAnalysis::makeJoin(State state) {
  for (auto &[variable, node] : state)
    node = graph.add();
  return state;
}

void FunctionAnalysis::flowInto(const State &join) {
  for (auto [variable, node] : join)
    if (!llvm::is_contained(ArrayRef(graph.nodes[node].needs).take_back(),
                            held[variable]))
      graph.addEdge(node, held[variable]);
}

void FunctionAnalysis::resume(const State &state) {
  for (auto [variable, node] : state)
    held[variable] = node;
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

void FunctionAnalysis::visit(const Stmt &stmt) {
  llvm::SaveAndRestore filter(
      subgroupSeverity, filterSeverity(stmt.attributes, subgroupSeverity));
  switch (stmt.kind) {
  case Stmt::Kind::Block:
    for (const Stmt *inner : cast<BlockStmt>(stmt).statements) {
      visit(*inner);
      if (!(inner->behaviors & Next))
        break;
    }
    return;
  case Stmt::Kind::Decl:
    return visitDecl(*cast<DeclStmt>(stmt).decl);
  case Stmt::Kind::Assign:
    return visitAssignment(cast<AssignStmt>(stmt));
  case Stmt::Kind::Call:
    value(*cast<CallStmt>(stmt).call);
    return;
  case Stmt::Kind::If:
    return visitIf(cast<IfStmt>(stmt));
  case Stmt::Kind::Switch:
    return visitSwitch(cast<SwitchStmt>(stmt));
  case Stmt::Kind::Loop:
    return visitLoop(cast<LoopStmt>(stmt));
  case Stmt::Kind::Break:
    return flowInto(*atBreak);
  case Stmt::Kind::Continue:
    return flowInto(*atContinue);
  case Stmt::Kind::Return:
    if (const Expr *returned = cast<ReturnStmt>(stmt).value)
      graph.addEdge(result, value(*returned));
    return flowInto(atReturn);
  case Stmt::Kind::Discard:
    return;
  }
}

void FunctionAnalysis::visitDecl(const Decl &decl) {
  const auto *declared = dyn_cast<ValueDecl>(&decl);
  if (!declared)
    return;
  NodeId initial = declared->init ? value(*declared->init) : flow;
  if (declared->address)
    held[declared] = initial;
  else
    values[declared] = initial;
}

void FunctionAnalysis::visitAssignment(const AssignStmt &stmt) {
  if (!stmt.target) {
    value(*stmt.value);
    return;
  }
  const ValueDecl *root = stmt.target->root;
  NodeId node = graph.add({evaluate(*stmt.target)});
  bool isSimple = stmt.form == AssignStmt::Form::Simple;
  graph.addEdge(
      node, value(isSimple ? *stmt.value : *cast<BinaryExpr>(stmt.value)->rhs));
  if (!isTracked(root))
    return;
  const Type *whole = root->address ? root->type : root->type->element;
  if (!isSimple || stmt.target->type != whole)
    graph.addEdge(node, held[root]);
  held[root] = node;
}

void FunctionAnalysis::visitBranch(const Stmt &body, NodeId condition,
                                   const State &exit, NodeId after) {
  State before = exit;
  for (auto &[variable, node] : before)
    node = held[variable];
  flow = condition;
  visit(body);
  if (body.behaviors & Next)
    flowInto(exit);
  graph.addEdge(after, flow);
  resume(before);
  flow = condition;
}

void FunctionAnalysis::visitIf(const IfStmt &stmt) {
  NodeId before = flow, after = graph.add();
  State exit = makeJoin(capture(stmt));
  for (const IfStmt::Clause &clause : stmt.clauses)
    visitBranch(*clause.body, value(*clause.condition), exit, after);
  if (stmt.otherwise)
    visitBranch(*stmt.otherwise, flow, exit, after);
  else
    flowInto(exit);
  resume(exit);
  flow = stmt.behaviors == Next ? before : after;
}

void FunctionAnalysis::visitSwitch(const SwitchStmt &stmt) {
  NodeId before = flow, after = graph.add(), selector = value(*stmt.selector);
  State exit = makeJoin(capture(stmt));
  llvm::SaveAndRestore<const State *> breaks(atBreak, &exit);
  for (const SwitchStmt::Clause &clause : stmt.clauses)
    visitBranch(*clause.body, selector, exit, after);
  resume(exit);
  flow = stmt.behaviors == Next ? before : after;
}

void FunctionAnalysis::visitLoop(const LoopStmt &stmt) {
  if (stmt.init)
    visit(*stmt.init);
  State head = makeJoin(capture(stmt)), exit = makeJoin(head);
  flowInto(head);
  resume(head);
  NodeId before = flow, top = flow = graph.add({before});
  if (stmt.condition) {
    flow = value(*stmt.condition);
    flowInto(exit);
  }

  // The continuing block also sees the variables that the body declares.
  State latch = makeJoin(head);
  if (llvm::isa_and_present<BlockStmt>(stmt.continuing))
    for (const Stmt *inner : stmt.body->statements)
      if (const auto *declaration = dyn_cast<DeclStmt>(inner))
        if (const auto *variable = dyn_cast<ValueDecl>(declaration->decl);
            variable && variable->address)
          latch.emplace_back(variable, graph.add());
  {
    llvm::SaveAndRestore<const State *> breaks(atBreak, &exit),
        continues(atContinue, &latch);
    visit(*stmt.body);
  }
  if (stmt.body->behaviors & Next)
    flowInto(latch);
  if (stmt.body->behaviors & (Next | Continues)) {
    resume(latch);
    if (stmt.continuing)
      visit(*stmt.continuing);
    if (stmt.breakIf) {
      flow = value(*stmt.breakIf);
      flowInto(exit);
    }
    flowInto(head);
    graph.addEdge(top, flow);
  }
  resume(exit);
  if (stmt.behaviors == Next)
    flow = before;
}

//===----------------------------------------------------------------------===//
// Expressions. Each node that they give leads to `flow`.
//===----------------------------------------------------------------------===//

NodeId FunctionAnalysis::value(const Expr &expr) {
  NodeId node = evaluate(expr);
  return expr.address ? graph.add({node, contents(expr, expr.address)}) : node;
}

/// What the memory behind a reference or a pointer holds.
NodeId FunctionAnalysis::contents(const Expr &view, const Type *pointer) {
  if (isTracked(view.root))
    return held[view.root];
  return pointer->isWritable() ? graph.addSource(view.begin(), view.root->name)
                               : flow;
}

/// For a reference, this is where it leads, not what it holds.
NodeId FunctionAnalysis::evaluate(const Expr &expr) {
  if (expr.constant)
    return flow;
  switch (expr.kind) {
  case Expr::Kind::Literal:
  case Expr::Kind::Name:
    return expr.address
               ? flow
               : graph.add({flow, values.lookup(cast<NameExpr>(expr).decl)});
  case Expr::Kind::Call:
    return evaluateCall(cast<CallExpr>(expr));
  case Expr::Kind::Unary: {
    const auto &unary = cast<UnaryExpr>(expr);
    return unary.op == UnaryOp::AddressOf ? evaluate(*unary.operand)
                                          : value(*unary.operand);
  }
  case Expr::Kind::Binary:
    return evaluateChain(cast<BinaryExpr>(expr));
  case Expr::Kind::Index:
    return graph.add({evaluate(*cast<IndexExpr>(expr).base),
                      value(*cast<IndexExpr>(expr).index)});
  case Expr::Kind::Member: {
    const Expr &base = *cast<MemberExpr>(expr).base;
    if (expr.address)
      return evaluate(base);
    return base.type->kind == Type::Pointer
               ? graph.add({evaluate(base), contents(base, base.type)})
               : value(base);
  }
  }
  llvm_unreachable("every expression has a case");
}

NodeId FunctionAnalysis::evaluateChain(const BinaryExpr &outermost) {
  SmallVector<const BinaryExpr *> chain = operatorChain(outermost);
  NodeId node = value(*chain.front()->lhs);
  for (const BinaryExpr *expr : chain) {
    llvm::SaveAndRestore guarded(flow, isShortCircuit(expr->op) ? node : flow);
    node = graph.add({node, value(*expr->rhs)});
  }
  return node;
}

NodeId FunctionAnalysis::evaluateCall(const CallExpr &call) {
  SmallVector<NodeId> inputs{flow};
  for (const Expr *arg : call.args) {
    inputs.push_back(value(*arg));
    inputs.push_back(flow);
  }
  if (call.target == CallExpr::Target::Builtin)
    return evaluateBuiltin(call, graph.add(inputs));
  if (call.target != CallExpr::Target::Function)
    return graph.add(inputs);

  auto isTrackedPointer = [](const Expr *arg) {
    return arg->type->kind == Type::Pointer && isTracked(arg->root);
  };
  for (auto [i, arg] : llvm::enumerate(call.args))
    if (isTrackedPointer(arg))
      inputs[contentsInput(i)] = held[arg->root];
  auto instantiate = [&](const Summary::Output &output) {
    NodeId node = output.mayVary ? graph.addSource(call.loc, call.callee->name)
                                 : graph.add({flow});
    for (NodeId input : output.inputs)
      graph.addEdge(node, inputs[input]);
    return node;
  };

  const auto &callee = cast<FunctionDecl>(*call.callee->decl);
  const Summary &summary = summaries.find(&callee)->second;
  if (summary.collective)
    requirements.push_back({instantiate({false, summary.required}), &call,
                            summary.collective, summary.severity});
  for (auto [i, arg] : llvm::enumerate(call.args)) {
    if (!isTrackedPointer(arg) || !callee.params[i]->isWritten)
      continue;
    NodeId node = instantiate(summary.contents[i]);
    if (arg->type !=
        (arg->root->address ? arg->root->address : arg->root->type))
      graph.addEdge(node, held[arg->root]);
    held[arg->root] = node;
  }
  return instantiate(summary.result);
}

NodeId FunctionAnalysis::evaluateBuiltin(const CallExpr &call, NodeId args) {
  BuiltinClass kind = classOf(call.builtin);
  Severity severity = kind == BuiltinClass::Barrier ? diags.lenientSeverity()
                                                    : subgroupSeverity;
  if (kind == checked && severity != Severity::Off)
    requirements.push_back(
        {kind == BuiltinClass::Barrier ? args : flow, &call, &call, severity});
  if (kind == BuiltinClass::Pure || kind == BuiltinClass::Query)
    return args;
  if (kind == BuiltinClass::Barrier ||
      (kind == checked && isSameInSubgroup(call.builtin)))
    return flow;
  return graph.addSource(call.loc, call.callee->name);
}

} // namespace

bool callsAny(const Module &module, BuiltinClass kind) {
  for (const Decl *decl : module.decls)
    if (const auto *function = dyn_cast<FunctionDecl>(decl))
      for (const CallExpr *call : function->calls)
        if (call->target == CallExpr::Target::Builtin &&
            classOf(call->builtin) == kind)
          return true;
  return false;
}

void checkUniformity(const Module &module, Diagnostics &diags) {
  Severity severity =
      filterSeverity(module.directives, diags.lenientSeverity());
  for (BuiltinClass checked : {BuiltinClass::Barrier, BuiltinClass::Subgroup}) {
    if (!callsAny(module, checked))
      continue;
    Summaries summaries;
    for (const Decl *decl : module.decls)
      if (const auto *function = dyn_cast<FunctionDecl>(decl))
        summaries.try_emplace(
            function,
            FunctionAnalysis(*function, checked, severity, summaries, diags)
                .run());
  }
}

} // namespace coral::wgsl
