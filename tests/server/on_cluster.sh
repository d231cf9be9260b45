#!/usr/bin/env bash
# Starts PostgreSQL and an S3 server, and runs programs whose stores are then kept there. Exits with 77 if one is missing.
# Usage: on_cluster.sh PROGRAM... [-- ARGUMENT...]
set -euo pipefail
cluster=$(dirname "${BASH_SOURCE[0]}")/../../deploy/cluster.sh

if ! command -v weed >/dev/null || ! { command -v initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb'; } >/dev/null; then
  echo "Skipped: this needs PostgreSQL, and SeaweedFS's weed on PATH." >&2
  exit 77
fi
programs=()
while (($# > 0)) && [[ $1 != -- ]]; do
  programs+=("$1")
  shift
done

KEYREEL_TEST_CLUSTER=$(mktemp -d)
export KEYREEL_TEST_CLUSTER
trap '"$cluster" stop "$KEYREEL_TEST_CLUSTER"; rm -rf "$KEYREEL_TEST_CLUSTER"' EXIT
"$cluster" start "$KEYREEL_TEST_CLUSTER" postgres s3
unset "${!AWS_@}"
# shellcheck source=/dev/null
source "$KEYREEL_TEST_CLUSTER/env"
status=0
for program in "${programs[@]}"; do "$program" "${@:2}" || status=1; done
exit "$status"
