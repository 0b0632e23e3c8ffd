#!/usr/bin/env bash
# Fuzzes importers with libFuzzer and ASan, starting from the shaders in test/.
#
#   utils/fuzz.sh [IMPORTER... [-- LIBFUZZER-OPTION...]]
#
# The default is a short, repeatable run of every importer. For a long one:
#
#   utils/fuzz.sh spirv -- -runs=-1 -seed=0 -max_total_time=900
#
# Findings land in build/fuzz/IMPORTER/.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each seed_IMPORTER function fills the folder that it is given. A test that only
# Coral accepts may give no seed.
seed_fatbin() {
  local mode
  for mode in none speed size; do
    PATH=$PATH:.tools/nvcc/bin fatbinary "--create=$1/$mode" -64 --compress-all \
      --compress-mode=$mode --image3=kind=ptx,sm=75,file=test/Shim/Inputs/kernels.ptx || true
  done
}

seed_ptx() {
  find test/Import/PTX -name '*.ptx' -exec cp -t "$1" {} +
  /usr/bin/python3 -B test/Import/PTX/Inputs/forms.py "$1" --seeds
}

seed_spirv() {
  local file
  for file in test/cases/*.comp test/Import/GLSL/*.comp; do
    sed '/^#version/a #extension GL_GOOGLE_include_directive : enable' "$file" |
      glslangValidator --stdin -S comp -Itest/Import/GLSL/Inputs --target-env vulkan1.2 \
        -o "$1/${file##*/}" >/dev/null || true
  done
  for file in test/Import/SPIRV/*.spvasm; do
    spirv-as --target-env "$(grep -om1 'spv1\.[0-9]' "$file")" -o "$1/${file##*/}" "$file"
  done
}

seed_wgsl() {
  find test/cases test/Import/WGSL -name '*.wgsl' -exec cp -t "$1" --backup=numbered {} +
}

importers=()
while [[ $# -gt 0 && $1 != -- ]]; do
  importers+=("$1")
  shift
done
shift || true
[[ ${#importers[@]} -gt 0 ]] || mapfile -t importers < <(compgen -A function seed_ | cut -c6-)

cmake -S . -B build -G Ninja -DCORAL_BUILD_FUZZERS=ON >/dev/null
for importer in "${importers[@]}"; do
  ninja -C build --quiet "coral-fuzz-$importer"
  work=build/fuzz/$importer
  rm -rf "$work/corpus"
  mkdir -p "$work/corpus"
  "seed_$importer" "$work/corpus"
  "build/bin/coral-fuzz-$importer" -seed=1 -runs=10000 -timeout=20 -verbosity=0 -print_funcs=0 \
    -print_final_stats=1 "-artifact_prefix=$work/" "$work/corpus" "$@"
done
