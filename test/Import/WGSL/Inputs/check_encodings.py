"""Checks that a shader gives the same IR and messages however it was saved."""

import subprocess

CLEAN = """// Größe, 大小
@group(0) @binding(0) var<storage, read_write> größe: array<f64>;
@compute @workgroup_size(1)
fn main() {
    let 角度 = größe[0]; /* θ */
    größe[1] = 角度 * 2; // doubled
}
"""
WRONG = CLEAN.replace("* 2", "* two")


def translate(data):
    done = subprocess.run(["coral-translate", "--import-wgsl"], input=data, capture_output=True)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def saved_forms(text):
    yield text.encode("utf-8-sig")
    yield text.rstrip().encode()
    for ending in ("\r\n", "\r"):
        yield text.replace("\n", ending).encode()
    for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        yield text.replace("\n", "\r\n").encode(encoding)
    yield text.encode().replace("Größe, 大小".encode(), "Größe".encode("latin-1"))


status, module, messages = translate(CLEAN.encode())
assert status == 0 and "arith.mulf" in module and not messages, messages
status, _, messages = translate(WRONG.encode())
assert status == 1 and ":6:27: error: unknown name 'two'\n    größe[1] = 角度 * two;" in messages

for text in (CLEAN, WRONG):
    wanted = translate(text.encode())
    for data in saved_forms(text):
        assert translate(data) == wanted, (data, translate(data))

for data, message in [
    (CLEAN.encode("latin-1", "replace"), ":2:50: error:"),
    (CLEAN.replace("let ", "let\u00a0").encode(), ":5:8: error: unexpected no-break space"),
    (b"", "error: the file has no '@compute' entry point"),
]:
    status, _, messages = translate(data)
    assert status == 1 and message in messages, messages
