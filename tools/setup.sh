# shellcheck shell=bash
# Shared by the other scripts here and in .ci: installs what is missing, builds and tests.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

# shellcheck disable=SC2034 # the scripts that read this file use it
build_packages=(gcc libc6-dev make cmake pkg-config openmpi-bin libopenmpi-dev libpetsc-real-dev libmetis-dev
    libhdf5-openmpi-dev libyaml-dev zlib1g-dev libqhull-dev libglib2.0-dev opencl-c-headers)

install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. docs/building.md lists what Talus needs." >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0

    local install="apt-get update && apt-get install -y --no-install-recommends ${missing[*]}"
    if [[ $(id -u) -eq 0 ]]; then
        DEBIAN_FRONTEND=noninteractive sh -c "$install"
    elif command -v sudo >/dev/null && sudo true; then
        sudo env DEBIAN_FRONTEND=noninteractive sh -c "$install"
    else
        printf 'Some packages are missing. Ask an administrator to run this as root, and then try again:\n\n    %s\n' \
            "$install" >&2
        return 1
    fi
}

# usage: build FOLDER [cmake options]
build() {
    cmake -S "$root" -B "$root/$1" "${@:2}"
    cmake --build "$root/$1" --parallel "$(nproc)"
}

# usage: run_tests FOLDER [ctest options]
run_tests() {
    ctest --test-dir "$root/$1" --output-on-failure --parallel "$(nproc)" "${@:2}"
    # CTest shows only the files that were skipped whole.
    grep -h '^SKIPPED\|^skipped' "$root/$1/Testing/Temporary/LastTest.log" || true
}
