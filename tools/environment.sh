# shellcheck shell=bash
# Finds or creates the environment that holds Tailrace's dependencies. Sourced by ./run, which
# sets $root. Nothing here writes to standard output.

cache=${TAILRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tailrace}
micromamba_release=${TAILRACE_MICROMAMBA_RELEASE:-https://github.com/mamba-org/micromamba-releases/releases/download/2.4.0-1}

say() { printf 'run: %s\n' "$*" >&2; }
fail() {
  say "$*"
  exit 1
}
digest() { cat "$@" | sha256sum | cut -c1-12; }

# Downloads the pinned micromamba to $1, and keeps it only if it matches the release's checksum.
fetch_micromamba() {
  local target=$1 address=$micromamba_release/micromamba-linux-64 expected actual
  say "fetching micromamba"
  mkdir -p "$(dirname "$target")"
  expected=$(curl -fsSL "$address.sha256") || fail "cannot download $address.sha256"
  curl -fsSL -o "$target.part" "$address" || fail "cannot download $address"
  actual=$(sha256sum <"$target.part")
  if [[ ${actual:0:64} != "${expected:0:64}" ]]; then
    rm "$target.part"
    fail "$address does not match its SHA-256 checksum"
  fi
  chmod +x "$target.part"
  mv "$target.part" "$target"
}

# Prints the path of a program that installs conda packages.
installer() {
  local name
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  [[ -x $cache/bin/micromamba ]] || fetch_micromamba "$cache/bin/micromamba"
  echo "$cache/bin/micromamba"
}

conda_packages() { sed -nE 's/^  - ([a-z0-9_-]+=[0-9.]+)$/\1/p' "$@"; }
pip_packages() { sed -nE 's/^      - ([a-z0-9_-]+==[0-9.]+)$/\1/p' "$1"; }

# Whether the environment at $1 has the conda packages that the file $2 pins.
satisfies() {
  local package
  for package in $(conda_packages "$2"); do
    compgen -G "$1/conda-meta/${package/=/-}[.-]*" >/dev/null || return 1
  done
}

# Installs what the file $2 lists into the prefix $1, once, keeping to the pins of any further files.
install_into() {
  local prefix=$1 list=$2 stamp program verb=install packages
  shift
  stamp=$prefix/.installed-$(digest "$list")
  [[ ! -e $stamp ]] || return 0
  mkdir -p "$cache"
  (
    flock 9
    [[ ! -e $stamp ]] || exit 0
    program=$(installer) || exit 1
    [[ -d $prefix/conda-meta ]] || verb=create
    say "installing $(basename "$list") into $prefix"
    mapfile -t packages < <(conda_packages "$@")
    MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} "$program" "$verb" --yes --quiet \
      --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
    mapfile -t packages < <(pip_packages "$list")
    ((${#packages[@]} == 0)) ||
      "$prefix/bin/python" -I -m pip install --quiet --root-user-action=ignore "${packages[@]}"
    touch "$stamp"
  ) 9>"$cache/install.lock" >&2
}

# Installs what the file $1 lists into our own environment. A user's is never changed.
install_packages() {
  [[ $prefix != "$cache"/env-* ]] || install_into "$prefix" "$1" "${root:?}/environment.yml"
}

# Installs what the file $2 lists into a prefix of its own, named after $1, and prints its path.
install_apart() {
  local apart
  apart=$cache/$1-$(digest "$2")
  install_into "$apart" "$2"
  echo "$apart"
}

# Prints the path of a Python of the version $1, with its headers.
install_python() {
  [[ $1 =~ ^3\.[1-9][0-9]$ ]] || fail "'$1' is not a version of Python from 3.10 on, such as 3.12"
  if [[ -x $prefix/bin/python$1 ]]; then
    echo "$prefix/bin/python"
    return
  fi
  mkdir -p "$cache"
  echo "  - python=$1" >"$cache/python-$1.yml"
  install_into "$cache/python-$1" "$cache/python-$1.yml"
  echo "$cache/python-$1/bin/python"
}

# Sets $prefix, and puts its programs and compiler first.
enter_environment() {
  # The user's own Python packages would hide the pinned ones.
  export PYTHONNOUSERSITE=1
  if [[ -n ${TAILRACE_ENV:-} ]]; then
    prefix=$TAILRACE_ENV
  elif [[ -n ${CONDA_PREFIX:-} ]] && satisfies "$CONDA_PREFIX" "$root/environment.yml"; then
    prefix=$CONDA_PREFIX
  else
    [[ $(uname -sm) == "Linux x86_64" ]] ||
      fail "environment.yml is for x86-64 Linux; set TAILRACE_ENV to a prefix with its packages"
    prefix=$cache/env-$(digest "$root/environment.yml")
  fi
  install_packages "$root/environment.yml"

  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix TAILRACE_CACHE=$cache
  local compiler=$prefix/bin/x86_64-conda-linux-gnu-g++
  [[ ! -x $compiler ]] || export CXX=$compiler
  # Paths relative to the checkout let a second clone reuse the first one's objects.
  export CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  # Where no locale is set, Python sets one for its children, which would then compile all again.
  export CCACHE_SLOPPINESS=${CCACHE_SLOPPINESS:-locale}
}
