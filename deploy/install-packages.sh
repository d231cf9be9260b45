#!/usr/bin/env bash
# Installs whichever Debian packages in the given lists are missing, with sudo when not root.
# A name that ends in ? is left out if a command of that name is on PATH, wherever it came from.
# One that ends in .txt is another list.
# Usage: deploy/install-packages.sh LIST...
set -efuo pipefail

if (($# == 0)); then
  echo "Usage: $0 LIST..." >&2
  exit 2
fi
wanted=()
read_list() {
  local names name
  names=$(sed 's/#.*//' "$1")
  for name in $names; do
    if [[ $name == *.txt ]]; then read_list "$(dirname "$1")/$name"; else wanted+=("$name"); fi
  done
}
for list in "$@"; do read_list "$list"; done

if ! command -v dpkg-query >/dev/null; then
  echo "warning: this system has no Debian packages, so nothing was installed. It needs the equivalents of:" \
    "${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  if [[ $package == *\? ]]; then
    package=${package%\?}
    if command -v "$package" >/dev/null; then continue; fi
  fi
  if [[ $(dpkg-query --show --showformat='<${db:Status-Status}>' "$package" 2>/dev/null) != *'<installed>'* ]]; then
    missing+=("$package")
  fi
done
if ((${#missing[@]} == 0)); then exit 0; fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "error: packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
echo "Installing ${missing[*]}" >&2
# One broken source in the system's list need not stop packages that come from the others.
"${apt[@]}" update || echo "warning: the package lists could not all be updated." >&2
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
