#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

seconds=${1:-60}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  cat >&2 <<END
Usage: $0 [SECONDS [NAME_fuzzer...]]

Builds the fuzz targets with sanitizers, and runs each (or those named) for SECONDS, 60 by default.
Each starts from files that our writers make, and keeps what it learns in build-fuzz/inputs/NAME_fuzzer. Real files put
there are a head start.
END
  exit 2
fi
fuzzers=("${@:2}")
if ((${#fuzzers[@]} == 0)); then
  for source in tests/fuzz/*_fuzzer.cc; do fuzzers+=("$(basename "$source" .cc)"); done
fi

deploy/install-packages.sh deploy/packages.txt deploy/packages-fuzz.txt
cmake --preset fuzz --log-level=WARNING
cmake --build build-fuzz --target "${fuzzers[@]}"

cmake --preset default --log-level=WARNING
cmake --build build --target keyreel keyreel-mannequin
build/bin/keyreel-mannequin build-fuzz/walk.keyreel

# Usage: seed NAME EXTENSION...
seed() {
  local extension inputs=build-fuzz/inputs/$1_fuzzer
  mkdir -p "$inputs"
  for extension in "${@:2}"; do
    build/bin/keyreel convert build-fuzz/walk.keyreel --range 0:2 --no-mesh -o "$inputs/step.$extension" &>/dev/null
    build/bin/keyreel convert build-fuzz/walk.keyreel --no-bone-tracks --no-mesh -o "$inputs/still.$extension" &>/dev/null
  done
}
seed bvh bvh
seed fbx fbx
seed gltf glb gltf
seed keyreel_file keyreel
seed roblox rbxm rbxmx

status=0
for fuzzer in "${fuzzers[@]}"; do
  mkdir -p "build-fuzz/inputs/$fuzzer" build-fuzz/findings
  log=build-fuzz/$fuzzer.log
  # An FBX that reaches the cap on added keys is refused in about 3 s, and sanitizers make that ten times as long.
  if "build-fuzz/bin/$fuzzer" "build-fuzz/inputs/$fuzzer" -max_total_time="$seconds" -timeout=90 \
    -artifact_prefix="build-fuzz/findings/$fuzzer-" >"$log" 2>&1; then
    echo "$fuzzer: $(tail -n 1 "$log")"
  else
    tail -n 60 "$log"
    echo "error: $fuzzer found a fault. Its input is in build-fuzz/findings, and its output in $log." >&2
    status=1
  fi
done
exit "$status"
