#!/usr/bin/env bash
# Usage: run.sh BIN [TEST...]
# Runs exports_test.py within Blender, on the programs in the folder BIN. Exits with 77 if there is no Blender.
set -euo pipefail

if ! command -v blender >/dev/null; then
  echo "skipped: there is no blender on PATH. On Debian, install blender and python3-numpy."
  exit 77
fi
exec blender --background --factory-startup -noaudio --python-exit-code 1 \
  --python "$(dirname "${BASH_SOURCE[0]}")/exports_test.py" -- "$@"
