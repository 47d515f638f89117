#!/bin/sh
# Replaces the generated section NAME of the Markdown file PAGE with standard input, or checks that
# it already equals standard input. The section lies between the lines "<!-- NAME: begin -->" and
# "<!-- NAME: end -->".
# Usage: section.sh check|update PAGE NAME
set -eu

action=$1 page=$2 name=$3
begin_marker="<!-- $name: begin -->"
end_marker="<!-- $name: end -->"
if ! grep -qxF "$begin_marker" "$page" || ! grep -qxF "$end_marker" "$page"; then
    echo "$page has no section $name; expected the lines $begin_marker and $end_marker" >&2
    exit 1
fi

new_page=$(mktemp)
trap 'rm -f "$new_page"' EXIT
{
    sed "/^$begin_marker\$/q" "$page"
    cat
    sed -n "/^$end_marker\$/,\$p" "$page"
} >"$new_page"

case $action in
update) cp "$new_page" "$page" ;;
check) diff -u "$page" "$new_page" ;;
*)
    echo "the action is '$action'; expected check or update" >&2
    exit 2
    ;;
esac
