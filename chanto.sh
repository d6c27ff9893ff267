#!/bin/sh
# Installs what is needed, builds Chanto if the source has changed, and starts it in the current folder.
set -eu
root=$(dirname "$(readlink -f "$0")")
"$root/scripts/bun" scripts/build.ts --if-stale </dev/null
exec "$root/dist/chanto" "$@"
