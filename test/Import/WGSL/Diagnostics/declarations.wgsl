enable f61;
diagnostic(loud, derivative_uniformty);

struct Tail { items: array<u32>, after: u32 }
struct Layout { @align(3) a: u32 }
struct Small { @size(2) a: u32, a: double }
alias Bad = vec2<vec2f>;
alias Integers = mat2x2<i32>;
alias Nothing = array<u32, 0>;
alias Halves = atomic<bool>;

var spaceless: u32;
var<storage> unbound: u32;
@group(0) @bindng(0) var<uniform> misspelt: u32;
@group(0) @binding(1) var<storage> flag: bool;
@group(0) @binding(2) var<uniform> endless: array<vec4f>;
@group(0) @binding(3) var<storage, write> blind: u32;
var<workgrop> tile: u32;
var<workgroup> preset: u32 = 1;
var<private> lonely: atomic<u32>;
var<private> target: u32;
override pair = vec2(1, 2);
@id(1) override first = 1;
@id(1) override second = 2;
const early = first + 1;
const_assert 1 > 2;

@fma(always) @must_use
fn attributes(a: u32, a: u32) {}

@compute
fn sizeless(@builtin(global_invocaton_id) id: u32, plain: u32) {}

@compute @workgroup_size(64, 32)
fn crowded(@builtin(workgroup_id) group: u32) -> u32 { sizeless(); }

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff declarations.expected -
