#!/bin/sh
# Every trace, sketch and card file bundled with 0.1.0 still loads and simulates. They are read from
# the git history, without which the test is skipped.
set -eu
warpstep=$(readlink -f "$1")
cd "$(dirname "$(readlink -f "$0")")/.."

release_commit=ae7307d
git cat-file -e "$release_commit^{commit}" 2>/dev/null || exit 77

directory=$(mktemp -d)
trap 'rm -r "$directory"' EXIT
git archive "$release_commit" configs traces/examples validate/traces-30 validate/traces-frameworks |
    tar -x -C "$directory"
cd "$directory"

status=0
# The arguments are those of `warpstep run`, whose CSV must have a row after the header.
check_simulation() {
    if ! "$warpstep" run "$@" --format csv >output 2>errors || [ "$(wc -l <output)" -lt 2 ]; then
        echo "failed: run $*"
        cat errors
        status=1
    fi
}

for input in traces/examples/*.wst traces/examples/*.yaml validate/traces-*/*.wst; do
    check_simulation "$input"
done
for card in configs/*.yaml; do
    check_simulation traces/examples/stairs.yaml --card "$card"
done
exit $status
