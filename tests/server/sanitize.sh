#!/usr/bin/env bash
# Runs the server's tests under the address and undefined-behaviour sanitizers. It shares the fuzz targets' build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

deploy/install-packages.sh deploy/packages.txt deploy/packages-tests.txt deploy/packages-fuzz.txt
cmake --preset fuzz --log-level=WARNING -DKEYREEL_BUILD_TESTS=ON
cmake --build build-fuzz --target tests/server/all
ctest --test-dir build-fuzz/tests/server --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure --no-tests=error "$@"
