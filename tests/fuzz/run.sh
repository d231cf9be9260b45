#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

seconds=${1:-60}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  cat >&2 <<END
Usage: $0 [SECONDS [NAME_fuzzer...]]

Builds the fuzz targets with sanitizers, and runs each (or those named) for SECONDS, 60 by default.
Each starts from small files of our own, and keeps what it learns in build-fuzz/inputs/NAME_fuzzer. Real files put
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
for layout in runtime packed; do
  mkdir -p "build-fuzz/inputs/krc_${layout}_fuzzer"
  build/bin/keyreel compress build-fuzz/walk.keyreel --range 0:12 --layout "$layout" \
    -o "build-fuzz/inputs/krc_${layout}_fuzzer/step.krc" &>/dev/null
done
mkdir -p build-fuzz/inputs/joint_map_fuzzer
rm -f build-fuzz/inputs/joint_map_fuzzer/r15.csv
build/bin/keyreel retarget build-fuzz/walk.keyreel --to r15 --write-map build-fuzz/inputs/joint_map_fuzzer/r15.csv >/dev/null
mkdir -p build-fuzz/inputs/composition_fuzzer
for type in pose-asset composite montage blend-space-1d blend-space-2d animation-blueprint shot; do
  parts=(build-fuzz/walk.keyreel build-fuzz/walk.keyreel build-fuzz/walk.keyreel)
  build/bin/keyreel create "$type" "${parts[@]}" -o "build-fuzz/inputs/composition_fuzzer/$type.json" >/dev/null
  build/bin/keyreel create "$type" build-fuzz/inputs/keyreel_file_fuzzer/step.keyreel \
    -o "build-fuzz/inputs/keyreel_file_fuzzer/$type.keyreel" >/dev/null
done
mkdir -p build-fuzz/inputs/archive_fuzzer
printf 'KYRLARC\n\1\0\0\0\2\0\0\0\n\0%032d' 0 >build-fuzz/inputs/archive_fuzzer/empty.kra
mkdir -p build-fuzz/inputs/url_fuzzer
printf '/v1/search?text=a+%%C3%%BC&type=clip&pageSize=9&min_duration=1.5' >build-fuzz/inputs/url_fuzzer/search
printf '/v1/register?filename=a.bvh&ttl=90s&mesh=false&exclude=*' >build-fuzz/inputs/url_fuzzer/register
mkdir -p build-fuzz/inputs/sync_lock_fuzzer
cat >build-fuzz/inputs/sync_lock_fuzzer/keyreel.lock <<'LOCK'
{"keyreel_lock": 1, "folder": "hero", "label": "",
 "builds": [{"release": "1", "store": "0", "format": "glb", "platform": "", "mesh": true, "presets": {}}],
 "files": [{"file": "a/b.glb", "name": "a/b", "id": "keyreel://1@1", "digest": "0", "skeletons": ["keyreel://2@1"],
            "build": 0, "sha256": "0"}]}
LOCK
# Keyreel writes no Collada.
install -D -m 644 -t build-fuzz/inputs/collada_fuzzer tests/fuzz/arm.dae

status=0
for fuzzer in "${fuzzers[@]}"; do
  mkdir -p "build-fuzz/inputs/$fuzzer" build-fuzz/findings
  log=build-fuzz/$fuzzer.log
  if "build-fuzz/bin/$fuzzer" "build-fuzz/inputs/$fuzzer" -max_total_time="$seconds" -timeout=20 \
    -artifact_prefix="build-fuzz/findings/$fuzzer-" >"$log" 2>&1; then
    echo "$fuzzer: $(tail -n 1 "$log")"
  else
    tail -n 60 "$log"
    echo "error: $fuzzer found a fault. Its input is in build-fuzz/findings, and its output in $log." >&2
    status=1
  fi
done
exit "$status"
