# Shared by the scripts here, in perf/ and in .ci/. Source it; its talk goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

read -rd '' -a build_packages <"$root/scripts/build-packages.txt" || true
test_packages=(libgtest-dev postgresql pgbouncer python3-dev dpkg-dev file git)

# install_packages NAME...: installs those that are missing, with apt.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so make sure that you have the equivalents of: $*" >&2
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  # Stdin may be the archive, so nothing here may read it.
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

install_arrow() { pkg-config --atleast-version=21 parquet || python_environment arrow scripts/arrow-requirements.txt; }

# build PRESET [TARGET...]: builds in build/, and says nothing when there is nothing to do.
build() (
  local preset=$1
  shift
  cd "$root"
  mkdir -p build
  exec </dev/null >&2 9>build/.lock
  flock 9 # Both ends of `scripts/run ... | scripts/run ...` start at once.
  install_arrow
  if [[ ! -f build/build.ninja || $preset != release ]]; then
    cmake --preset "$preset" --log-level=WARNING >/dev/null
  fi
  if [[ -x build/bin/distributary ]]; then
    local log
    log=$(cmake --build build ${1:+--target "$@"}) || { echo "$log" && return 1; }
  else
    cmake --build build ${1:+--target "$@"}
  fi
)

# python_environment NAME REQUIREMENTS...: makes build/venv/NAME hold those requirements.
python_environment() {
  local folder=$root/build/venv/$1 wanted
  shift
  wanted=$(cat "$@")
  [[ -f $folder/installed.txt && $(<"$folder/installed.txt") == "$wanted" ]] && return
  python3 -m venv --clear "$folder" >&2
  "$folder/bin/pip" install --quiet --disable-pip-version-check -r <(echo "$wanted") >&2
  echo "$wanted" >"$folder/installed.txt"
}
