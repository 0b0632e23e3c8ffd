fn even(n: u32) -> bool { return n == 0 || odd(n - 1); }
fn odd(n: u32) -> bool { return n != 0 && even(n - 1); }

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff recursion.expected -
