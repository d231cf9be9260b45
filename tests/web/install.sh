#!/usr/bin/env bash
# Installs the packages in package.json, unless they are there already.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

if ! cmp -s package.json node_modules/.installed; then
  npm install --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error
  cp package.json node_modules/.installed
fi
