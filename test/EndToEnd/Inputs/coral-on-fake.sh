#!/bin/sh
# Stands for `coral` in `coral run FILE OPTION...`, with a fake kernel under the driver.
source=$2
shift 2
coral compile "$source" --target "sm_${FAKE_SM:-90}" -o - | coral-run-on-fake - "$@"
