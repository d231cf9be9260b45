#!/usr/bin/env bash
# Usage: run.sh SCRIPT BIN [TEST...]
# Runs one of this folder's scripts within Blender, on the programs in the folder BIN, with settings of its own.
# Exits with 77 if there is no Blender.
set -euo pipefail

if ! command -v blender >/dev/null; then
  echo "skipped: there is no blender on PATH. On Debian, install blender and python3-numpy."
  exit 77
fi
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/config" "$home/scripts"
BLENDER_USER_CONFIG=$home/config BLENDER_USER_SCRIPTS=$home/scripts KEYREEL_BIN=$2 \
  blender --background --factory-startup -noaudio --python-exit-code 1 \
  --python "$(dirname "${BASH_SOURCE[0]}")/$1" -- "${@:2}"
