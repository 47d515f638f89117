#!/bin/sh
# Copies each finished section of the benchmark's output into docs/speed.md, and regenerates the
# figures of README.md. Other sections are left unchanged.
# Usage: warpstep-benchmark [OPTION]... | update.sh
set -eu

cd "$(dirname "$0")/.."
output=$(mktemp)
trap 'rm -f "$output"' EXIT

tee "$output"
if ! grep -q '^<!-- .*: end -->$' "$output"; then
    echo "update.sh: the input holds no finished section of the benchmark" >&2
    exit 1
fi
sed -n 's/^<!-- \([a-z-]*\): end -->$/\1/p' "$output" | while read -r name; do
    sed -n "/^<!-- $name: begin -->\$/,/^<!-- $name: end -->\$/p" "$output" | sed '1d; $d' |
        packaging/docs/section.sh update docs/speed.md "$name"
done
packaging/docs/readme-figures.sh update
