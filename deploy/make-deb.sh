#!/usr/bin/env bash
# Builds build/keyreel_VERSION_ARCHITECTURE.deb, which holds the programs and the SDK.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

deploy/install-packages.sh deploy/packages.txt deploy/packages-deb.txt
cmake --preset default --log-level=WARNING
cmake --build build --target package
