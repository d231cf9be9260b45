#!/usr/bin/env bash
# Installs a build, and uses it from a project outside the checkout.
# Usage: package_test.sh game|wave|character|convert|help SOURCE_DIRECTORY BUILD_DIRECTORY
set -euo pipefail
project=$1
source=$2
build=$3

work=$(mktemp -d)
server=
clean_up() {
  if [[ -n $server ]]; then kill "$server" && wait "$server"; fi
  rm -rf "$work"
}
trap clean_up EXIT
bin=$work/moved/bin

# Usage: build_copy FOLDER [CMAKE_OPTION...]
build_copy() {
  cp -R "$1" "$work/project"
  cmake -S "$work/project" -B "$work/build" -G Ninja "-DCMAKE_PREFIX_PATH=$work/moved" "${@:2}"
  cmake --build "$work/build"
}

# Usage: expect TEXT EXTENDED_REGEX
expect() {
  if ! grep -qE -- "$2" <<<"$1"; then
    printf 'error: expected %s in:\n%s\n' "$2" "$1" >&2
    exit 1
  fi
}

game() {
  build_copy "$source/tests/package/game" -DCMAKE_DISABLE_FIND_PACKAGE_gRPC=ON
  "$bin/keyreel-mannequin" "$work/walk.keyreel"
  expect "$("$work/build/game" "$work/walk.keyreel")" '^Hips at 0\.9 m$'
  expect "$(cmake -S "$source/examples/wave" -B "$work/refused" -G Ninja "-DCMAKE_PREFIX_PATH=$work/moved" \
    -DCMAKE_DISABLE_FIND_PACKAGE_gRPC=ON 2>&1)" 'Keyreel::sdk needs gRPC'
}

serve() {
  # Neither the user's settings nor their cache may take part.
  unset "${!KEYREEL_@}" XDG_CACHE_HOME XDG_CONFIG_HOME
  export HOME=$work/home
  mkfifo "$work/announcements"
  "$bin/keyreel-server" --data "$work/data" --listen 127.0.0.1:0 >"$work/announcements" &
  server=$!
  exec 3<"$work/announcements"
  local announcement
  read -r -t 60 -u 3 announcement
  export KEYREEL_SERVER=${announcement#listening on }
}

wave() {
  build_copy "$source/examples/wave"
  serve
  local output
  output=$("$work/build/wave")
  expect "$output" '^keyreel://preview/[0-9a-f]+ has the arm at 110 160 110 degrees$'
  expect "$output" '^keyreel://[0-9]+@1 has the arm at 110 160 110 degrees$'
  expect "$("$bin/keyreel" inspect demo/wave --json)" '"Hello"'
}

character() {
  build_copy "$source/examples/character"
  serve
  PATH=$bin:$PATH "$work/project/make-assets.sh"
  local output
  output=$("$work/build/character" demo/idle demo/gait demo/flourish)
  expect "$output" '^second 1: 0\.00 m/s'
  expect "$output" '^second 3: 1\.25 m/s'
  expect "$output" '^second 5: 2\.50 m/s'
  expect "$output" '^5\.(48|50) s: Flourish$'
  expect "$output" '^second 9: 0\.00 m/s'
}

convert() {
  unset "${!KEYREEL_@}"
  cat >"$work/prop.dae" <<'END'
<COLLADA version="1.4.1">
  <library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
      <accessor source="#a" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
    </technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
  </mesh></geometry></library_geometries>
  <library_visual_scenes>
    <visual_scene id="s"><node name="Prop"><instance_geometry url="#g"/></node></visual_scene>
  </library_visual_scenes>
</COLLADA>
END
  ln -s "$bin/keyreel" "$work/link"
  "$work/link" convert "$work/prop.dae" -o "$work/prop.gltf"
  expect "$(cat "$work/prop.gltf")" '"POSITION"'
  rm "$bin/keyreel-convert"
  expect "$("$work/link" inspect "$work/prop.dae" 2>&1)" 'Install keyreel-convert'
}

installed_help() {
  local share=$work/moved/share program
  expect "$(cat "$share/man/man1/keyreel-upload.1")" 'merge'
  expect "$(cat "$share/man/man1/keyreel-server-backup.1")" 'damage'
  for program in keyreel keyreel-server; do
    "$bin/$program" completion bash | cmp - "$share/bash-completion/completions/$program"
    "$bin/$program" completion zsh | cmp - "$share/zsh/site-functions/_$program"
    "$bin/$program" completion fish | cmp - "$share/fish/vendor_completions.d/$program.fish"
  done
}

# Moving the installation shows up any absolute path in it.
cmake --install "$build" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/moved"
if grep -rF --include='*.cmake' -- "$source/" "$work/moved"; then
  echo "error: the installed package refers to the checkout." >&2
  exit 1
fi
case $project in
  game) game ;;
  wave) wave ;;
  character) character ;;
  convert) convert ;;
  help) installed_help ;;
  *) exit 2 ;;
esac
