# shellcheck shell=bash
# What the scripts in this folder share.

set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$(realpath -m "${HEDDLE_BUILD:-$root/build}")
jobs=${HEDDLE_JOBS:-$(nproc)}
# cmake/Dependencies.cmake has the same default.
HEDDLE_DEPS=$(realpath -m "${HEDDLE_DEPS:-${XDG_CACHE_HOME:-$HOME/.cache}/heddle}")
venv=$HEDDLE_DEPS/venv
export HEDDLE_DEPS
# shellcheck disable=SC2034 # The scripts that source this file use them.
readonly root build jobs venv

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 1
}

# A script's usage is the comment at its top.
print_usage() { sed -n '2,/^$/s/^# \?//p' "$0"; }

reject_argument() {
  if [[ $1 == -h || $1 == --help ]]; then
    print_usage
    exit 0
  fi
  printf '%s: unknown argument %s\n\n' "$0" "$1" >&2
  print_usage >&2
  exit 2
}

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" >&2
    return 1
  }
}

# configure ON|OFF: whether the tests are needed. A build folder that has them keeps them.
configure() {
  if [[ ! -f $build/build.ninja ]]; then
    # With a base folder, ccache hashes relative paths, so one clone's objects serve another.
    local launcher="env;CCACHE_BASEDIR=$root;ccache"
    say "Configuring $build"
    quietly cmake -S "$root" -B "$build" -G Ninja -DHEDDLE_TESTS="$1" \
      -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
      -DCMAKE_C_COMPILER_LAUNCHER="$launcher" -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" \
      -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DCMAKE_SHARED_LINKER_FLAGS=-fuse-ld=lld
  elif [[ $1 == ON ]] && ! grep -qx 'HEDDLE_TESTS:BOOL=ON' "$build/CMakeCache.txt"; then
    quietly cmake -S "$root" -B "$build" -DHEDDLE_TESTS=ON
  elif command -v mpicc >/dev/null && grep -q '^MPI_C_COMPILER:.*NOTFOUND' "$build/CMakeCache.txt"; then
    quietly cmake -S "$root" -B "$build"
  fi
}
