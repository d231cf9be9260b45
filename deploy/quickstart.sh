#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<END
Usage: $0 [FILE]
       $0 --stop

Installs missing packages, builds Keyreel and starts a server on this machine. Then uploads FILE (in any format
that it reads; by default a walking mannequin), registers a preview, fetches both, and prints the link to its
review page. Where there is a display, it also opens the editor on it.

The server keeps running until --stop. Its library stays in build/quickstart, and running this again adds to it.
END
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
bin=$root/build/bin
work=$root/build/quickstart

say() { printf '\n== %s\n' "$*"; }

fail() {
  echo "error: $*" >&2
  exit 1
}

# A number left from before a reboot may belong to some other process by now.
is_our_server() { grep -qszxF -- "$work/data" "/proc/$1/cmdline"; }

# Fails if there was none to stop.
stop_server() {
  local pid
  pid=$(cat "$work/server.pid" 2>/dev/null) && is_our_server "$pid" || return 1
  kill "$pid" || fail "the server, process $pid, belongs to another user. Run this as that user."
  for _ in {1..300}; do
    if ! is_our_server "$pid"; then
      rm -f "$work/server.pid"
      return 0
    fi
    sleep 0.1
  done
  fail "the server, process $pid, did not stop within 30 seconds. Its log is $work/server.log."
}

# Usage: start_server PORT HTTP_PORT
# Sets KEYREEL_SERVER, or fails if the server exits instead.
start_server() {
  : >"$work/server.log"
  # Job control gives it a process group of its own, out of reach of a later Ctrl+C.
  set -m
  nohup "$bin/keyreel-server" --data "$work/data" --listen "127.0.0.1:$1" --http "127.0.0.1:$2" \
    </dev/null >>"$work/server.log" 2>&1 &
  local pid=$!
  set +m
  disown
  echo "$pid" >"$work/server.pid"
  for _ in {1..600}; do
    KEYREEL_SERVER=$(sed -n 's/^listening on //p' "$work/server.log")
    if [[ -n $KEYREEL_SERVER ]]; then return 0; fi
    kill -0 "$pid" 2>/dev/null || return 1
    sleep 0.1
  done
  fail "the server, process $pid, did not start within a minute. Its log is $work/server.log."
}

# Prints each "id" in the JSON on standard input.
ids() { grep -oE '"id": *"keyreel://[^"]+' | sed 's/.*"//'; }

case "$#:${1-}" in
  1:-h | 1:--help)
    usage
    exit 0
    ;;
  1:--stop)
    if stop_server; then echo "Stopped the server. Its library is still in $work/data."; else echo "No server is running."; fi
    exit 0
    ;;
  0: | 1:[!-]*) file=${1-} ;;
  *)
    usage >&2
    exit 2
    ;;
esac
if [[ -n $file && ! -f $file ]]; then fail "$file is not a file. Give an animation file, or none."; fi

say "Building (the first time takes about 15 minutes on two cores)"
packages=("$root/deploy/packages.txt")
programs=(keyreel keyreel-convert keyreel-server keyreel-mannequin)
display=${DISPLAY-}${WAYLAND_DISPLAY-}
if [[ -n $display ]]; then
  packages+=("$root/deploy/packages-editor.txt")
  programs+=(keyreel-editor)
fi
"$root/deploy/install-packages.sh" "${packages[@]}"
cmake -S "$root" --preset default --log-level=WARNING
cmake --build "$root/build" --target "${programs[@]}"
mkdir -p "$work"

say "Starting the server"
# One from an earlier run may be an older build.
stop_server || true
if ! start_server 7533 7534 && ! start_server 0 0; then
  cat "$work/server.log" >&2
  fail "the server did not start."
fi
export KEYREEL_SERVER
echo "It is listening on $KEYREEL_SERVER."
trap 'stop_server && echo "The quick start did not finish, so its server was stopped." >&2' EXIT

if [[ -z $file ]]; then
  file=$work/walk.keyreel
  "$bin/keyreel-mannequin" "$file"
fi
stem=$(basename "$file")
stem=${stem%.*}
name=demo/${stem//[@\\]/_}

say "Uploading $file as $name"
uploaded=$("$bin/keyreel" upload "$file" --name "$name" --json | ids)
echo "$uploaded"
id=${uploaded%%$'\n'*}

say "Registering a preview"
if [[ $id != "$uploaded" ]]; then
  # A preview holds one clip, so take the first that was uploaded.
  file=$work/first-clip.keyreel
  "$bin/keyreel" get "$id" -o "$file"
fi
preview=$("$bin/keyreel" register "$file" --json | ids)
echo "$preview"

say "Fetching both"
"$bin/keyreel" get "$id" -o "$work/fetched.glb"
"$bin/keyreel" get "$preview" -o "$work/preview.glb"
trap - EXIT

if [[ -n $display ]]; then
  say "Opening the editor"
  setsid --fork "$bin/keyreel-editor" "${id%@*}" </dev/null >"$work/editor.log" 2>&1
fi

say "Keyreel is running"
cat <<END
Play it in a browser, where the plugins for Blender and Roblox Studio are too:

  $("$bin/keyreel" open "${id%@*}" --no-browser)

Or open $work/fetched.glb in Blender or any glTF viewer. Then try:

  export PATH=$(printf %q "$bin"):"\$PATH" KEYREEL_SERVER=$KEYREEL_SERVER
  keyreel ls
  keyreel inspect $id
  keyreel log ${id%@*}
  keyreel upload YOUR_FILE.glb --name demo/yours
  keyreel --help${display:+
  keyreel-editor ${id%@*}}

To stop the server:

  $(printf %q "$root/deploy/quickstart.sh") --stop
END
