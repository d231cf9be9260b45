#!/usr/bin/env bash
# Checks the review page against its JSDoc types, strictly.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

./install.sh
exec node node_modules/typescript/bin/tsc --project tsconfig.json
