#!/bin/sh
# Runs the Python of the archive that `simlib pack-workers` made.
set -eu
here=$(cd "$(dirname "$0")" && pwd -P)

# numba uses the kernels beside the source only if it may write there, and YARN unpacks archives read-only.
# So each node keeps a copy of simlib, which also takes the kernels that another kind of processor needs.
mine=${SIMLIB_WORKER_CACHE:-/tmp}/simlib-workers-$(id -u)
mkdir -m 700 "$mine" 2>/dev/null || true
if [ -L "$mine" ] || [ ! -O "$mine" ]; then
    echo "PermissionError: $mine is not this user's folder; set SIMLIB_WORKER_CACHE to another place" >&2
    exit 1
fi
if [ ! -d "$mine/@ID@" ]; then
    copy=$(mktemp -d "$mine/unfinished-XXXXXX")
    cp -pR "$here/own/simlib" "$copy"
    chmod -R u+w "$copy"
    mv -T "$copy" "$mine/@ID@" 2>/dev/null || rm -rf "$copy"
fi

export PYTHONHOME="$here" PYTHONNOUSERSITE=1
export PYTHONPATH="$mine/@ID@:$here/packages${PYTHONPATH:+:$PYTHONPATH}"
export LD_LIBRARY_PATH="$here/shared${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$here/bin/python" "$@"
