#!/bin/sh
# usage: warps.sh CORAL-ON-AMD SOURCE. NVIDIA's meaning, from `emu`, is the judge.
set -e
for kernel in sides leavers guarded lanes; do
  options="--entry $kernel --groups 1 --block 96 --bind 0=zeros:384 --print 0"
  wanted=$(coral run "$2" --device emu $options)
  for level in -O0 -O3; do
    got=$("$1" run "$2" --device amdgpu $level $options)
    [ "$got" = "$wanted" ] || { echo "$kernel $level differs:" $got "expected" $wanted; exit 1; }
  done
done
