#!/usr/bin/env bash
# Installs what the tests need, builds everything, and runs the tests and the linters.
set -euo pipefail
cd "$(dirname "$0")/.."

log=build/check.log
mkdir -p build
: >$log

# step NAME COMMAND...: a step that fails without a FAIL line of its own gets one.
step() {
  local before
  before=$(grep -c '^FAIL: ' $log || true)
  "${@:2}" 2>&1 | tee -a $log | { grep -v '^PASS: Coral' || true; } && return
  [[ $(grep -c '^FAIL: ' $log) -gt $before ]] || echo "FAIL: $1" | tee -a $log
  return 1
}

if step install utils/install.sh test &&
  step configure cmake -S . -B build -G Ninja -DCORAL_BUILD_TESTS=ON --log-level=WARNING &&
  step build ninja -C build -j "$(nproc)" --quiet; then
  # lit prints a line for each test, and UNSUPPORTED for one that lacks its judge.
  step tests /usr/lib/llvm-22/bin/lit --verbose --no-gtest-sharding build/test || true
  step fuzz utils/fuzz.sh || true
  step lint utils/lint.sh || true
fi

failed=$(grep -c '^FAIL: ' $log || true)
echo "$(grep -c '^PASS: ' $log || true) passed, $failed failed"
[[ $failed -eq 0 ]]
