"""Checks that each documented limit gives a refusal, and that flat code meets none."""

import subprocess


def entry(body, declarations=""):
    head = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32)"
    return f"{declarations}\n{head} {{ {body} }}"


def chain(count, first, step):
    """Declarations numbered 0 to `count`, each in terms of the one before."""
    return first + "".join(step.replace("#", str(i + 1)).replace("$", str(i)) for i in range(count))


def translate(source):
    command = ["coral-translate", "--import-wgsl", "-o", "/dev/null"]
    return subprocess.run(command, input=source, capture_output=True, text=True, timeout=120)


DEEP = "nesting is deeper than the limit of 512 levels"
REFUSED = [
    (entry("_ = " + "(" * 100000 + "1" + ")" * 100000 + ";"), DEEP),
    (entry("_ = " + "!" * 100000 + "true;"), DEEP),
    (entry("_ = vec2(i)" + ".xy" * 100000 + ";"), DEEP),
    (entry("{" * 100000 + "}" * 100000), DEEP),
    (entry("var a: " + "array<" * 100000 + "u32" + ",1>" * 100000 + ";"), DEEP),
    (entry("", chain(300, "alias t0 = u32;", "alias t# = array<t$, 1>;")), "limit of 255 levels"),
    (
        entry("", chain(60, "struct s0 {a: u32}", "struct s# {a: s$, b: s$}")),
        "limit of 1099511627776",
    ),
    (entry("", chain(60, "const c0 = 1;", "const c# = array(c$, c$);")), "limited to 524288 each"),
    (entry("var a: array<f64, 65537>;"), "takes 524296 bytes"),
    (entry("", "var<workgroup> w: array<u32, 4194305>;"), "limit of 16777216 bytes"),
    (
        entry("f80();", chain(80, "fn f0() {}", "fn f#() { f$(); f$(); }")),
        "limit of 4194304 operations",
    ),
    (entry("") + " " * (64 << 20), "larger than the limit of 67108864 bytes"),
]
ACCEPTED = [
    entry("_ = " + "(" * 500 + "i" + ")" * 500 + ";" + "if i > 0 {" * 500 + "}" * 500),
    entry("var a: array<f64, 65536>; let b = a; a = array<f64, 65536>();"),
    entry("_ = i" + " + i" * 20000 + "; workgroupBarrier();"),
    entry("if i == 0 {}" + " else if i == 1 {}" * 5000 + "workgroupBarrier();"),
    entry("_ = c20000;", chain(20000, "const c0 = 0;", "const c# = c$ + 1;")),
]

for source, message in REFUSED:
    done = translate(source)
    assert done.returncode == 1, (message, done.returncode)
    assert message in done.stderr and done.stderr.count("error:") == 1, (message, done.stderr[:999])
for source in ACCEPTED:
    done = translate(source)
    assert (done.returncode, done.stderr) == (0, ""), (source[:200], done.stderr[:999])

flood = translate(entry("_ = unknown;\n" * 100000)).stderr
assert flood.count("error:") == 51 and "too many errors; stopping" in flood, flood[-999:]
