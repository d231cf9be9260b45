#!/usr/bin/env bash
# Usage: run.sh BIN [FILE...]
# Drives the review page in Chromium, on the programs in the folder BIN. Exits with 77 if there is no Chromium.
set -euo pipefail

KEYREEL_BIN=$(realpath "$1")
KEYREEL_CHROMIUM=${KEYREEL_CHROMIUM:-$(command -v chromium || command -v chromium-browser || true)}
export KEYREEL_BIN KEYREEL_CHROMIUM
shift
if [[ -z $KEYREEL_CHROMIUM ]] || ! command -v npm >/dev/null; then
  echo "skipped: chromium and npm must both be on PATH. On Debian, install those two packages."
  exit 77
fi

cd "$(dirname "${BASH_SOURCE[0]}")"
./install.sh
(($#)) || set -- ./*_test.mjs
status=0
for file in "$@"; do
  node "$file" || status=1
done
exit "$status"
