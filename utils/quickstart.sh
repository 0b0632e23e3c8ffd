#!/usr/bin/env bash
# Installs the packages, builds `coral`, and runs an f64 shader on the best device present.
set -euo pipefail
cd "$(dirname "$0")/.."

utils/install.sh build
[[ -f build/build.ninja ]] || cmake -S . -B build -G Ninja -DCORAL_BUILD_TESTS=OFF
ninja -C build coral

echo 'log(1 + exp(x)) for x = -2, 0, 1 and 30:'
build/bin/coral run examples/softplus.wgsl --groups 1 --bind 0:0=f64:-2,0,1,30 --print 0:0
