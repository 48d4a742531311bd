# shellcheck shell=bash
# Sourced by the other scripts: moves to the checkout, and installs programs that are missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CGO_ENABLED=0

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# need PROGRAM:PACKAGE... installs the packages whose program is not on PATH, saying so first.
need() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  [[ ${#missing[@]} == 0 ]] && return
  echo "Installing ${missing[*]} with the system's package manager." >&2
  if command -v apt-get >/dev/null; then
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  elif command -v dnf >/dev/null; then
    as_root dnf install -y -q "${missing[@]/sqlite3/sqlite}" >&2
  elif command -v pacman >/dev/null; then
    as_root pacman -S --noconfirm --needed "${missing[@]/sqlite3/sqlite}" >&2
  elif command -v brew >/dev/null; then
    brew install "${missing[@]}" >&2
  else
    echo "No known package manager: install ${missing[*]} and try again." >&2
    return 1
  fi
}

# need_on_linux is need for programs that macOS does without.
need_on_linux() {
  if [[ $(uname) == Linux ]]; then need "$@"; fi
}
