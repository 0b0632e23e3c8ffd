#!/bin/sh
# Runs a shell command with $sm set to each native target but sm_90, which the other tests cover.
for sm in 70 75 80 86 89 100 120; do
  sm=$sm sh -c "$1" || {
    echo "failed on sm_$sm" >&2
    exit 1
  }
done
