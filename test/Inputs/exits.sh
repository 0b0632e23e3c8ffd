#!/bin/sh
# exits.sh STATUS COMMAND...: succeeds if the command exits with exactly that status.
wanted=$1
shift
"$@" 2>&1
status=$?
[ "$status" = "$wanted" ] || {
  echo "exit status $status, expected $wanted" >&2
  exit 1
}
