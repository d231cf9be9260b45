#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest: tests/run.sh -R Bvh
# KEYREEL_WERROR=ON makes the compiler's warnings errors.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

deploy/install-packages.sh deploy/packages{,-editor,-tests}.txt
cmake --preset tests --log-level=WARNING ${KEYREEL_WERROR:+"-DKEYREEL_WERROR=$KEYREEL_WERROR"}
cmake --build build
ctest --test-dir build --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure --no-tests=error "$@"
