# shellcheck shell=bash
# How scripts/setup installs the libraries that go into $HEDDLE_DEPS.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The static libraries that go into users' programs.
archive_packages=(
  libcmark-gfm-dev libcmark-gfm-extensions-dev libexpat1-dev libgumbo-dev libminizip-dev
  libpcre2-dev libutf8proc-dev libzstd-dev zlib1g-dev
)
# Their source packages, for other systems than Linux. The second group is Debian 13's, as not every
# mirror has Debian 12's sources of those.
archive_sources=(cmark-gfm expat libzstd minizip utf8proc)
newer_archive_sources=(gumbo-parser pcre2 zlib)

requirements=$root/scripts/requirements
# The pinned wheels are for Debian's Python, which need not be the first on the PATH.
python=/usr/bin/python3
pip_flags=(--require-hashes --no-deps --disable-pip-version-check)

# Holds a lock until the calling subshell ends, as several clones may share $HEDDLE_DEPS.
lock() {
  mkdir -p "$HEDDLE_DEPS"
  exec 9>"$HEDDLE_DEPS/.$1.lock"
  flock 9
}

# install_library FOLDER RECIPE...: RECIPE runs in an empty folder and leaves ./installed, which is
# then renamed, so that an interrupted run never leaves something that looks complete.
install_library() (
  lock "$1"
  [[ ! -d $HEDDLE_DEPS/$1 ]] || exit 0
  say "Installing $HEDDLE_DEPS/$1"
  scratch=$(mktemp -d "$HEDDLE_DEPS/.$1.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
  "$python" -m venv downloader
  "${@:2}"
  mv installed "$HEDDLE_DEPS/$1"
)

downloader() { quietly downloader/bin/pip "$@" "${pip_flags[@]}"; }

unpack_halide() {
  downloader download --only-binary :all: -r "$requirements/halide.txt"
  "$python" -m zipfile -e halide-*.whl wheel
  mkdir installed
  mv wheel/halide/{include,lib64} installed
}

# configure_sentencepiece CMAKE-ARGUMENT...
configure_sentencepiece() {
  # pip reads a source archive's metadata with setuptools, and would fetch an unpinned one.
  downloader install --only-binary :all: -r "$requirements/setuptools.txt"
  downloader download --no-binary :all: --no-build-isolation -r "$requirements/sentencepiece.txt"
  tar -xf sentencepiece-*.tar.gz --strip-components=1 --no-same-owner
  quietly cmake -S sentencepiece -B objects -G Ninja -DCMAKE_BUILD_TYPE=Release "$@" \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DSPM_ENABLE_SHARED=OFF -DSPM_ENABLE_TCMALLOC=OFF
}

compile_sentencepiece() {
  # With GCC, as Clang spends minutes on the trainer's table of Unicode scripts.
  configure_sentencepiece -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++
  # Its own install target would also compile five tools that nothing here uses.
  quietly ninja -C objects -j "$jobs" sentencepiece-static sentencepiece_train-static
  install -D -m 644 -t installed/lib objects/src/libsentencepiece{,_train}.a
  install -D -m 644 -t installed/include sentencepiece/src/sentencepiece_{processor,trainer}.h
  # It and the libraries inside it go into everything that heddle links.
  local licence
  for licence in sentencepiece/LICENSE sentencepiece/third_party/*/LICENSE; do
    install -D -m 644 "$licence" "installed/licenses/$(basename "$(dirname "$licence")")"
  done
}

# cross_compile_sentencepiece TOOLCHAIN CMAKE-ARGUMENT...: with cmake/toolchains/TOOLCHAIN.cmake.
cross_compile_sentencepiece() {
  configure_sentencepiece --toolchain "$root/cmake/toolchains/$1.cmake" "${@:2}"
  quietly ninja -C objects -j "$jobs" sentencepiece-static
  install -D -m 644 -t installed/lib objects/src/libsentencepiece.a
  install -D -m 644 -t installed/include sentencepiece/src/sentencepiece_processor.h
}

# apt-get with its lists in the current folder, so that the system's stay as they are.
private_apt() {
  mkdir -p lists/partial cache/archives/partial
  quietly apt-get -qq -o Acquire::Retries=3 -o "Dir::State::Lists=$PWD/lists" \
    -o "Dir::Cache=$PWD/cache" -o Dir::State::Status=/dev/null "$@"
}

# Debian's static libraries for ARM. The system gains no second architecture.
unpack_aarch64_archives() {
  local package arm=(-o APT::Architecture=arm64 -o APT::Architectures=arm64)
  private_apt "${arm[@]}" update
  private_apt "${arm[@]}" download "${archive_packages[@]}"
  for package in *.deb; do dpkg-deb --extract "$package" unpacked; done
  mkdir installed
  mv unpacked/usr/lib/aarch64-linux-gnu/*.a installed
}

# Unpacks the sources of the static libraries into ./sources, from the system's Debian mirrors.
unpack_archive_sources() {
  # shellcheck disable=SC2016 # These are apt's variables.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' \
    'Identifier: Packages' | sort -u | sed 'p; s/bookworm/trixie/' | sort -u >sources.list
  [[ -s sources.list ]] || fail "apt knows no Debian mirror; run apt-get update first"
  local description lists=(-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-)
  private_apt "${lists[@]}" update
  private_apt "${lists[@]}" source --download-only --only-source \
    --default-release='/^bookworm/' "${archive_sources[@]}"
  private_apt "${lists[@]}" source --download-only --only-source "${newer_archive_sources[@]}"
  mkdir sources
  for description in "$PWD"/*.dsc; do quietly env -C sources dpkg-source -x "$description"; done
}

# cross_compile_archives TOOLCHAIN CMAKE-ARGUMENT...: the static libraries, and their headers.
cross_compile_archives() {
  unpack_archive_sources
  quietly cmake -S "$root/cmake/archives" -B objects -G Ninja -DCMAKE_BUILD_TYPE=Release \
    --toolchain "$root/cmake/toolchains/$1.cmake" --install-prefix "$PWD/installed" \
    -DSOURCES="$PWD/sources" "${@:2}"
  quietly ninja -C objects -j "$jobs" install
}

# install_cross_libraries TOOLCHAIN CMAKE-ARGUMENT...: all that the runtime links, from source.
install_cross_libraries() {
  install_library "sentencepiece-0.2.1-$1" cross_compile_sentencepiece "$@"
  install_library "archives-2-$1" cross_compile_archives "$@"
}

# from_conda_forge FOLDER MICROMAMBA-ARGUMENT...
from_conda_forge() {
  command -v micromamba >/dev/null ||
    fail "this part comes from conda-forge, and needs micromamba on the PATH; install that first"
  quietly micromamba create --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# Of Emscripten, only the headers and the C and C++ libraries are kept. It has those as sources.
compile_emscripten_libraries() {
  from_conda_forge "$PWD/emscripten" emscripten=4.0.9
  quietly env PATH="$PWD/emscripten/bin:$PATH" EM_CACHE="$PWD/cache" EMCC_CORES="$jobs" \
    embuilder build libc libcompiler_rt libdlmalloc libnoexit libstubs \
    lib{c++,c++abi,unwind}-legacyexcept
  mv cache/sysroot installed
  local licence source=emscripten/lib/emscripten-4.0.9
  install -D -m 644 "$source/LICENSE" installed/licenses/emscripten
  for licence in libc/musl/COPYRIGHT libcxx/LICENSE.TXT; do
    install -m 644 "$source/system/lib/$licence" "installed/licenses/${licence%%/*}"
  done
}

# install_environment FOLDER MICROMAMBA-ARGUMENT...: it cannot be renamed, so a file marks it as
# complete.
install_environment() (
  lock "$1"
  [[ ! -f $HEDDLE_DEPS/$1/installed ]] || exit 0
  say "Installing $HEDDLE_DEPS/$1"
  rm -rf "${HEDDLE_DEPS:?}/$1"
  from_conda_forge "$HEDDLE_DEPS/$1" "${@:2}"
  touch "$HEDDLE_DEPS/$1/installed"
)

# Debian 13's Node for ARM, with all the libraries that it needs under QEMU.
unpack_aarch64_node() {
  # shellcheck disable=SC2016 # These are apt's variables.
  apt-get indextargets --format 'deb $(REPO_URI) trixie main' 'Origin: Debian' \
    'Identifier: Packages' 'Release: bookworm' | sort -u >sources.list
  local package flags=(-o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-)
  private_apt "${flags[@]}" update
  private_apt "${flags[@]}" install --download-only --no-install-recommends nodejs
  for package in cache/archives/*.deb; do dpkg-deb --extract "$package" installed; done
  ln -s usr/lib installed/lib
}

# An engine for each of WebAssembly's instruction sets: Node 20 has no relaxed instructions, and on
# ARM the relaxed dot product is signed.
install_javascript_tools() {
  install_environment node-20 nodejs=20
  install_environment node-24 nodejs=24 biome=2.4.10 typescript=5.9.3
  install_library node-20-aarch64 unpack_aarch64_node
}
