#!/usr/bin/env bash
# Runs the formatters and linters, and prints PASS, FAIL or SKIP for each. Needs a finished build.
#
#   utils/lint.sh              clang-tidy sees the files that changed lately
#   utils/lint.sh --all        clang-tidy sees every file
#
# "Lately" is since $CORAL_BASE, else since the branch left origin/main, else in the last commit.
set -uo pipefail
cd "$(dirname "$0")/.."
for folder in "$PWD"/.tools/*/bin; do PATH+=:$folder; done

# A change to hundreds of files would otherwise take longer than all the tests.
most_tidied=40
status=0

# check NAME PROGRAM COMMAND...
check() {
  local name=$1 output
  if ! command -v "$2" >/dev/null; then
    echo "SKIP: $name ($2 is not installed)"
  elif output=$("${@:3}" 2>&1); then
    echo "PASS: $name"
  else
    printf '%s\nFAIL: %s\n' "$output" "$name"
    status=1
  fi
}

sources() {
  find bench cmake dialects examples include lib python runtime test tools utils \
    -type f -regextype posix-extended -regex ".*\.($1)" 2>/dev/null | sort
}

# The files that changed, newest first. A header stands for the source file of its name.
changed_sources() {
  local base=${CORAL_BASE-$(git merge-base HEAD origin/main 2>/dev/null)}
  [[ -n $base && $base != "$(git rev-parse HEAD)" ]] || base=HEAD~1
  {
    git ls-files --others --exclude-standard
    git diff --name-only HEAD
    git log --name-only --format= "$base..HEAD"
  } 2>/dev/null | sed -nE 's#.*/([^/]+)\.h$#/\1.cpp#p; /^[^/].*\.cpp$/p' | awk '!seen[$0]++' |
    while read -r name; do grep -F -- "$name" <<<"$compiled"; done | awk '!seen[$0]++'
}

check_format() { sources 'c|cpp|h|hpp' | xargs clang-format-22 --dry-run --Werror; }
check_tidy() { xargs -r -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet <<<"$tidied"; }

# Several folders of bench have a case.py or a build.py, and mypy takes one module of a name at a time.
check_types() {
  local file result=0
  export MYPYPATH=bench:bench/math:utils:python
  sources py | grep -v -e '^test/' -e '^bench/.*/\(case\|build\)\.py$' | xargs mypy || result=1
  for file in bench/*/{case,build}.py; do mypy "$file" || result=1; done
  return $result
}

compiled=$(sources cpp | grep -Fxf <(sed -n "s#.*\"file\": \"$PWD/\(.*\)\".*#\1#p" \
  build/compile_commands.json))
tidied=$compiled
if [[ ${1-} != --all ]]; then
  tidied=$(changed_sources)
  if [[ $(wc -l <<<"$tidied") -gt $most_tidied ]]; then
    echo "clang-tidy sees the newest $most_tidied of $(wc -l <<<"$tidied") changed files; --all sees the rest"
    tidied=$(head -n $most_tidied <<<"$tidied")
  fi
fi

check clang-format clang-format-22 check_format
check clang-tidy clang-tidy-22 check_tidy
check 'ruff format' ruff ruff format --check
check 'ruff check' ruff ruff check
check mypy mypy check_types
exit $status
