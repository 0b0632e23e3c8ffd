struct Particle { position: vec3<f64>, charge: f64 }
@group(0) @binding(0) var<storage> particles: array<Particle>;

fn nothing() {}
fn bump(counter: ptr<function, u32>) { *counter += 1; }

fn types(total: f64, weight: f32, count: u32) {
    let a = total + weight;
    let b: f64 = count;
    let c = wieght * 2;
    let d = particles[0].chrage;
    let e = particles[0].position.w;
    let f = sqrt(count);
    let g = inversesqrt(weight);
    let h = vec3(1, 2);
    let i = Particle(vec3(), weight);
    let j = nothing();
    let k = -count;
    let l = particles;
    let m = bitcast<u32>(total);
    let n = particles[weight];
    let step = 1;
    let o = step(1.0, 2.0);
    var v = vec2u();
    bump(&v.x);
    var w = 0u;
    bump(w);
    bump(&w, 1);
    // Nothing is said of values that are already wrong.
    let p = a * c + d;
}

fn constants() {
    let a: u32 = -1;
    let b = 2147483648i;
    let c = 1e39;
    let d = 9223372036854775807 + 1;
    let e = 1 % 0;
    let f = array(1, 2)[2];
    let g = 012 + 1.0u;
    let h = dot(vec2(1 << 62), vec2(2));
    let skipped = false && 1 / 0 == 0;
}

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff expressions.expected -
