#!/usr/bin/env bash
# Runs PostgreSQL, SeaweedFS's S3 server and two Keyreel servers on loopback, to try a cluster on one machine.
set -euo pipefail

usage="Usage: $0 start|stop [DIR [PART...]]
The parts are postgres, s3, server1 and server2. DIR keeps their data, logs and settings from one start to the next."
bin=${KEYREEL_BIN:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/bin}
tools=${XDG_CACHE_HOME:-$HOME/.cache}/keyreel-cluster
PATH=$PATH:$tools/bin:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)

fail() {
  echo "error: $*" >&2
  exit 1
}

# PostgreSQL refuses to run as root.
as_postgres() { if ((EUID == 0)); then (cd / && runuser -u postgres -- "$(command -v "$1")" "${@:2}"); else "$@"; fi; }

secret() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

# Gives the first of twenty ports that nothing is using.
free_ports() {
  local first used
  while true; do
    first=$((20000 + RANDOM % 500 * 20))
    used=$(printf ':%04X |' $(seq "$first" $((first + 19))))
    if ! grep -qsE "${used%|}" /proc/net/tcp /proc/net/tcp6; then break; fi
  done
  echo "$first"
}

configure() {
  local port password key
  port=$(free_ports)
  password=$(secret)
  key=$(secret)
  cat >"$dir/server.conf" <<END
database = postgresql://keyreel:$password@127.0.0.1:$port/keyreel
blobs = s3://keyreel/studio
s3_endpoint = http://127.0.0.1:$((port + 1))
s3_access_key = keyreel
s3_secret_key = $key
END
  cat >"$dir/env" <<END
export KEYREEL_SERVER=127.0.0.1:$((port + 11)),127.0.0.1:$((port + 12))
export PGHOST=127.0.0.1 PGPORT=$port PGUSER=keyreel PGPASSWORD=$password PGDATABASE=keyreel
export AWS_ENDPOINT_URL=http://127.0.0.1:$((port + 1)) AWS_ACCESS_KEY_ID=keyreel AWS_SECRET_ACCESS_KEY=$key
END
}

# After a restart of the machine, a number in a file may be another program's.
running() { [[ -f $dir/$1.pid ]] && grep -qsF -- "$dir/" "/proc/$(<"$dir/$1.pid")/cmdline"; }

# Usage: launch PART COMMAND...
launch() {
  setsid "${@:2}" >"$dir/$1.out" 2>>"$dir/$1.log" </dev/null &
  echo $! >"$dir/$1.pid"
}

# Usage: await PART COMMAND...
await() {
  local deadline=$((SECONDS + 120))
  until "${@:2}"; do
    sleep 0.2
    if ! running "$1" || ((SECONDS > deadline)); then
      fail "$1 did not start. The end of $dir/$1.log is: $(tail -n 3 "$dir/$1.log")"
    fi
  done
}

start_postgres() {
  command -v initdb >/dev/null || fail "PostgreSQL is not installed. Install Debian's postgresql package."
  local data=$dir/postgres/data
  if [[ ! -d $data ]]; then
    mkdir -p "$dir/postgres"
    echo "$PGPASSWORD" >"$dir/postgres/password"
    if ((EUID == 0)); then chown -R postgres "$dir/postgres"; fi
    as_postgres initdb -D "$data" -U keyreel --pwfile "$dir/postgres/password" -A scram-sha-256 -E UTF8 --locale C \
      --data-checksums >/dev/null
  fi
  as_postgres pg_ctl status -D "$data" >/dev/null ||
    as_postgres pg_ctl start -s -D "$data" -l "$dir/postgres/log" -o "-h 127.0.0.1 -p $PGPORT -k ''" </dev/null
  psql -X -c '' 2>/dev/null || createdb keyreel
}

stop_postgres() {
  if [[ -d $dir/postgres/data ]] && as_postgres pg_ctl status -D "$dir/postgres/data" >/dev/null; then
    as_postgres pg_ctl stop -s -m fast -D "$dir/postgres/data"
  fi
}

# Usage: s3_put PATH BODY
s3_put() {
  local hash
  hash=$(printf %s "$2" | sha256sum)
  curl -sf -o /dev/null --noproxy '*' --max-time 20 -X PUT --data-binary "$2" --aws-sigv4 aws:amz:us-east-1:s3 \
    -H 'Content-Type: text/plain' -H "x-amz-content-sha256: ${hash%% *}" "$AWS_ENDPOINT_URL/$1" \
    --config - <<<"user = $AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY"
}

s3_takes_writes() {
  s3_put keyreel '' || true
  s3_put keyreel/ready yes
}

start_s3() {
  if ! command -v weed >/dev/null; then
    command -v micromamba >/dev/null || fail "SeaweedFS is needed. Put its weed on PATH, or install micromamba."
    micromamba create -y -q -p "$tools" -c conda-forge seaweedfs >&2
  fi
  mkdir -p "$dir/s3"
  running s3 || launch s3 weed server -dir "$dir/s3" -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false \
    -master.port $((PGPORT + 2)) -master.port.grpc $((PGPORT + 3)) -master.volumeSizeLimitMB 1024 \
    -volume.port $((PGPORT + 4)) -volume.port.grpc $((PGPORT + 5)) -volume.max 100 -volume.minFreeSpace 100MiB \
    -volume.preStopSeconds 0 -filer.port $((PGPORT + 6)) -filer.port.grpc $((PGPORT + 7)) \
    -s3 -s3.ip.bind 127.0.0.1 -s3.port $((PGPORT + 1)) -s3.port.grpc $((PGPORT + 8)) -s3.port.iceberg 0
  await s3 s3_takes_writes
}

# Usage: start_server 1|2
start_server() {
  [[ -x $bin/keyreel-server ]] || fail "there is no $bin/keyreel-server. Build it, or set KEYREEL_BIN to its folder."
  running "server$1" || launch "server$1" "$bin/keyreel-server" --config "$dir/server.conf" \
    --listen 127.0.0.1:$((PGPORT + 10 + $1)) --http 127.0.0.1:$((PGPORT + 12 + $1))
  await "server$1" grep -qs '^http on' "$dir/server$1.out"
  sed "s/^/server$1: /" "$dir/server$1.out"
}

stop_process() {
  if running "$1"; then kill "$(<"$dir/$1.pid")"; fi
  local deadline=$((SECONDS + 60))
  while running "$1"; do
    if ((SECONDS > deadline)); then kill -KILL "$(<"$dir/$1.pid")"; fi
    sleep 0.1
  done
  rm -f "$dir/$1.pid" "$dir/$1.out"
}

action=${1:-}
if [[ $action != start && $action != stop ]]; then
  echo "$usage" >&2
  exit 2
fi
default=${XDG_STATE_HOME:-$HOME/.local/state}/keyreel-cluster
if ((EUID == 0)); then default=/var/lib/keyreel-cluster; fi
dir=$(realpath -m -- "${2:-$default}")
parts=("${@:3}")
for part in "${parts[@]}"; do
  [[ $part =~ ^(postgres|s3|server1|server2)$ ]] || fail "$part is no part. Give postgres, s3, server1 or server2."
done

if [[ $action == stop ]]; then
  [[ -f $dir/env ]] || fail "$dir holds no cluster. Give the folder that it was started in."
  if ((${#parts[@]} == 0)); then parts=(server1 server2 s3 postgres); fi
  for part in "${parts[@]}"; do
    if [[ $part == postgres ]]; then stop_postgres; else stop_process "$part"; fi
  done
  exit
fi

mkdir -p "$dir"
umask 077
if [[ ! -f $dir/env ]]; then
  [[ -z $(ls -A "$dir") ]] || fail "$dir has other files. Give a new or empty folder."
  chmod 711 "$dir"
  configure
fi
unset AWS_SESSION_TOKEN AWS_REGION AWS_DEFAULT_REGION
# shellcheck source=/dev/null
source "$dir/env"
if ((${#parts[@]} == 0)); then parts=(postgres s3 server1 server2); fi
for part in "${parts[@]}"; do
  if [[ $part == server? ]]; then start_server "${part#server}"; else "start_$part"; fi
done
if (($# < 3)); then printf 'To use it:  source %q\nTo stop it: %q stop %q\n' "$dir/env" "$0" "$dir"; fi
