#!/bin/bash
# Stands for `coral`, but `coral run FILE --device amdgpu OPTION...` compiles for the card that
# FAKE_AMDGPU names and runs on the fake kernel. Launches take effect only under
# utils/amd_emulator.py.
[[ $1 == run && $* == *'--device amdgpu'* ]] || exec coral "$@"
source=$2
shift 2
compile=(--target "$FAKE_AMDGPU")
run=()
while (($#)); do
  case $1 in
    -O?) compile+=("$1") && shift ;;
    --switch | --fma | --f32 | --f64) compile+=("$1" "$2") && shift 2 ;;
    *) run+=("$1") && shift ;;
  esac
done
set -o pipefail
coral compile "$source" "${compile[@]}" -o - | coral-run-on-fake - "${run[@]}"
