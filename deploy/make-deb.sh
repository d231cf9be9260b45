#!/usr/bin/env bash
# Builds two packages in build/: keyreel, which holds the programs and the SDK and needs no Qt, and keyreel-editor.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

deploy/install-packages.sh deploy/packages{,-editor,-deb}.txt
cmake --preset default --log-level=WARNING
cmake --build build --target package
