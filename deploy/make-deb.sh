#!/usr/bin/env bash
# Builds the packages keyreel, keyreel-server, keyreel-editor and libkeyreel-dev in build/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

deploy/install-packages.sh deploy/packages{,-editor,-deb}.txt
cmake --preset default --log-level=WARNING
cmake --build build --target package
