# shellcheck shell=bash
# What the build scripts share: finding or installing dependencies, and configuring build/.
#
# Dependencies go by their Debian names, but each is looked for by what it provides, so that one
# from conda or a module counts. COMD_INSTALL=no stops the scripts from installing anything.
# They talk on stderr only, which leaves stdout to the program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# shellcheck disable=SC2034  # used by the scripts that source this file
{
  build_packages=(g++ cmake ninja-build libopenmpi-dev openmpi-bin libhwy-dev libfmt-dev
    libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev libstb-dev)
  test_packages=(libgtest-dev python3-pytest python3-matplotlib python3-yaml python3-ase
    lammps-data)
}
test_modules=(pytest matplotlib yaml ase)

say() { echo "${0##*/}: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

# has_header HEADER [COMPILER], looking also in the prefixes that CMake will search.
has_header() {
  local prefix prefixes flags=()
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}"
  for prefix in "${prefixes[@]}"; do flags+=("-I$prefix/include"); done
  # shellcheck disable=SC2086  # CXX and CXXFLAGS may each hold several words
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    ${2:-${CXX:-c++}} ${CXXFLAGS:-} "${flags[@]}" -E -x c++ -
}

# has_modules PYTHON MODULE...
has_modules() {
  "$1" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
    "${@:2}" &>/dev/null
}

# Prints the path of a Python that has all the given modules. The first on PATH may be a private
# one that cannot see Debian's packages.
python_with() {
  local python
  for python in python3 /usr/bin/python3; do
    has_modules "$python" "$@" && command -v "$python" && return
  done
  return 1
}

is_present() {
  case $1 in
    g++) ${CXX:-c++} --version ;;
    ninja-build) command -v ninja ;;
    openmpi-bin) command -v mpirun ;;
    iproute2) command -v ip ;;
    mpich) command -v mpirun.mpich ;;
    g++-aarch64-linux-gnu) command -v aarch64-linux-gnu-g++ ;;
    qemu-user) command -v qemu-aarch64 ;;
    libopenmpi-dev) has_header mpi.h mpicxx ;;
    libhwy-dev) has_header hwy/highway.h ;;
    libfmt-dev) has_header fmt/format.h ;;
    libyaml-cpp-dev) has_header yaml-cpp/yaml.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    zlib1g-dev) has_header zlib.h ;;
    libstb-dev) has_header stb/stb_image_write.h || has_header stb_image_write.h ;;
    python3-dev) /usr/bin/python3-config --includes ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    lammps-data) test -d /usr/share/lammps/potentials ;;
    python3-venv) has_modules /usr/bin/python3 ensurepip ;;
    python3-*) python_with "${test_modules[@]}" || has_modules /usr/bin/python3 "${1#python3-}" ;;
    lammps) command -v lmp ;;
    lib* | dpkg-dev) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1") == installed ]] ;;
    *) command -v "$1" ;;
  esac &>/dev/null
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  # One unreachable source makes the update fail, though the others may have all that is needed.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "$@" >&2
}

# Installs those of the packages that are missing. Where it cannot, it names them and fails.
provide() {
  local package missing=()
  for package in "$@"; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0

  if [[ ${COMD_INSTALL:-yes} != no && -f /etc/debian_version ]]; then
    say "installing with apt-get: ${missing[*]}"
    apt_install "${missing[@]}" && return
  fi
  say "please install these Debian packages, or your system's equivalents: ${missing[*]}"
  say "without root, environment.yml gives a conda environment to build in"
  return 1
}

# CMake has the last word, since it can be told of places that is_present does not look in.
provide_or_go_on() { provide "$@" || say "trying without them"; }

# Configures build/ with the given CMake arguments, keeping a generator chosen earlier.
configure() {
  [[ -f $build/CMakeCache.txt ]] || set -- -G Ninja "$@"
  cmake -S "$root" -B "$build" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@" >&2
}

# Builds the program alone, which needs none of the tests' packages.
build_program() {
  [[ -f $build/build.ninja || -f $build/Makefile ]] || configure -DBUILD_TESTING=OFF
  cmake --build "$build" --target CoMD --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(OMP_NUM_THREADS='' nproc)}" >&2
}
