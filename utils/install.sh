#!/usr/bin/env bash
# Installs what Coral needs on Debian 12, unless it is there already.
#
#   utils/install.sh build     to build it
#   utils/install.sh test      to build and test it
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1-} in
  build) last='/^\[test\]/' ;;
  test) last='$' ;;
  *) echo "usage: $0 build|test" >&2; exit 2 ;;
esac

missing=()
for package in $(sed -n "1,${last}p" utils/packages.txt | grep '^[a-z]'); do
  [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done
if [[ ${#missing[@]} -gt 0 ]]; then
  echo "Installing ${missing[*]}"
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi
[[ $1 == test ]] || exit 0

# Debian 12 lacks these judges. Each gets a folder in .tools, where the tests look.
# judge PROGRAM PACKAGE...
judge() {
  local program=$1
  shift
  if command -v "$program" >/dev/null || [[ -x .tools/$program/bin/$program ]]; then
    return
  elif ! command -v micromamba >/dev/null; then
    echo "$program is missing, and so is micromamba to install it: its checks will be skipped"
  else
    echo "Installing $* from conda-forge"
    micromamba create -y -q -p "$PWD/.tools/$program" -c conda-forge "$@" >/dev/null
  fi
}

judge nvdisasm cuda-nvdisasm
judge nvcc cuda-nvcc=13.0
judge llvm-spirv-19 llvm-spirv-19
judge zig zig=0.15.2
# CUDA 12 is the last for sm_70 and older chips. It stays off the tests' PATH.
if [[ ! -x .tools/cuda12/env/bin/nvcc ]] && command -v micromamba >/dev/null; then
  echo "Installing CUDA 12's nvcc and nvdisasm from conda-forge"
  micromamba create -y -q -p "$PWD/.tools/cuda12/env" -c conda-forge \
    cuda-nvcc-impl=12.9 cuda-nvdisasm=12.9 >/dev/null
fi
# A newer linter may have new rules.
judge ruff ruff=0.16
judge mypy mypy=2.3 numpy
