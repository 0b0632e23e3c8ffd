#import common
let limit = 4;
struct Pair { a: u32; b: u32 }
struct Empty {}
var<private> list: [f32; 4];
var<private> wide: vce3<f32>;
var<private> open: array<vec2<f32>, 4;

fn statements(x: u32) {
    let a = x + ;
    let b = x
    let var = 1;
    let mut c = 2;
    let d = x > 1 ? 2 : 3;
    let e = 1 − 2;
    let f = max(x, 1;
    if x > 0 return;
    for (let i = 0; i < ; i++) { x + 1; }
    ++x;
    x + 1;
    loop { break if true; }
    loop { continuing { break if true; x = 1; } }
    switch x { x = 1; }
    let g;
}

fn unclosed() {
    if true {

fn after() { let y = ); }
/* open /* nested */

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff syntax.expected -
