#!/bin/sh
# Stands for `coral` in `coral run FILE OPTION...`, with the fake kernel under the nvidia driver.
source=$2
shift 2
coral compile "$source" --target sm_90 -o - | coral-run-on-fake - "$@"
