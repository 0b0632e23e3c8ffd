#!/usr/bin/env bash
# Runs a shader and the Python example from the .deb, the tarball and a fresh clone, each outside
# the checkout. It needs a finished build, and changes nothing but FOLDER, which must be new.
#
#   utils/check_packages.sh FOLDER [CMAKE OPTIONS FOR THE CLONE]...
set -euo pipefail
[[ $# -ge 1 ]] || { echo "usage: $0 FOLDER [CMAKE OPTION]..." >&2; exit 2; }
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir "$1"
cd "$1"
work=$PWD

fail() { echo "FAIL: $*"; exit 1; }

# check NAME PROGRAM EXAMPLES PYTHONPATH: with nothing of the caller's environment.
check() {
  local clean=(env -i PATH=/usr/bin:/bin "HOME=$work/home-$1" "PYTHONPATH=$4") device output
  for device in cpu emu; do
    output=$("${clean[@]}" "$2" run "$3/pi.wgsl" --device $device --groups 1 --bind 0:0=u32:1000 \
      --bind 0:1=zeros:8 --print 0:1)
    [[ $output == *3.1415927369* ]] || fail "$1: pi on $device is $output"
  done
  output=$("${clean[@]}" python3 "$3/square.py")
  [[ $output == '[1.0, 6.25, 16.0]' ]] || fail "$1: the Python example prints $output"
  echo "PASS: $1, $("$2" --version)"
}

check_prefix() {
  check "$1" "$2/bin/coral" "$2/share/doc/coral/examples" "$2/lib/python3/dist-packages"
}

cpack --config "$root/build/CPackConfig.cmake" -B packages >cpack.log
rm -r packages/_CPack_Packages
du -h packages/*

apt-get install --simulate --no-install-recommends ./packages/*.deb >apt.log ||
  fail "deb: apt cannot satisfy the dependencies"
dpkg-deb --extract packages/coral_*.deb deb
check_prefix deb "$work/deb/usr"
dpkg-deb --extract packages/coral-mlir_*.deb deb
deb/usr/bin/coral-translate --import-wgsl deb/usr/share/doc/coral/examples/pi.wgsl |
  mlir-opt-22 --load-dialect-plugin=deb/usr/lib/coral/CoralPlugin.so \
    --pass-pipeline='builtin.module(coral-shader-to-llvm)' >lowered.mlir
grep -q llvm.func lowered.mlir || fail "deb: the plugin lowers nothing"

mkdir tarball
tar -xf packages/coral-*.tar.gz -C tarball --strip-components=1
{ find tarball/bin tarball/lib -type f -exec ldd {} + 2>/dev/null || true; } >needed.log
grep -q 'libc\.so' needed.log || fail "tarball: it has no programs"
! grep -E 'libLLVM|libMLIR|not found' needed.log || fail "tarball: it needs those libraries"
check_prefix tarball "$work/tarball"

git clone --quiet "file://$root" clone
cmake -S clone -B clone/build -G Ninja -DCORAL_BUILD_TESTS=OFF "${@:2}" >clone.log
cmake --build clone/build --target coral libcoral >>clone.log
check clone "$work/clone/build/bin/coral" "$work/clone/examples" "$work/clone/python"
