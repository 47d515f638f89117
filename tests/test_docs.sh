#!/bin/bash
# Every relative link, heading anchor and backticked source path in the manual resolves, as does
# every mention of a page in the source, and the generated tables are current.
# Usage: test_docs.sh PROGRAM
set -euo pipefail
program=$(realpath "$1")
cd "$(dirname "$(readlink -f "$0")")/.."

SOURCE_DIRECTORIES=(.ci analysis api base benchmark cli configs docs include models output packaging
    sim tests traces validate)
status=0

report_failure() {
    echo "$*" >&2
    status=1
}

# Prints the page $1 without its fenced code blocks.
print_prose() {
    sed '/^\x60\{3\}/,/^\x60\{3\}/d' "$1"
}

# GitHub's anchor is the heading in lower case, without punctuation and with hyphens for spaces.
list_anchors() {
    print_prose "$1" | sed -nE 's/^#+ //p' | tr '[:upper:]' '[:lower:]' |
        sed 's/[^a-z0-9 _-]//g; s/ /-/g'
}

check_links() {
    local page=$1 link target

    while read -r link; do
        target=$page
        [[ $link == '#'* ]] || target=$(dirname "$page")/${link%%#*}
        if [ ! -e "$target" ]; then
            report_failure "$page links to $link, but $target does not exist"
        elif [[ $link == *'#'* ]] && ! grep -qxF -- "${link#*#}" <(list_anchors "$target"); then
            report_failure "$page links to $link, but $target has no such heading"
        fi
    done < <(print_prose "$page" | grep -oE '\]\([^):]+\)' | sed 's/^](//; s/)$//')
}

check_source_paths() {
    local page=$1 path directory_pattern

    directory_pattern=$(IFS='|' && echo "${SOURCE_DIRECTORIES[*]}")
    while read -r path; do
        [ -e "$path" ] || report_failure "$page names $path, which does not exist"
    done < <(print_prose "$page" | grep -oE "\`($directory_pattern)/[A-Za-z0-9_./-]*[\` ]" | tr -d '` ')
}

for page in README.md CHANGELOG.md docs/*.md docs/labs/*.md; do
    check_links "$page"
    check_source_paths "$page"
done

while IFS=: read -r source page; do
    [ -e "$page" ] || report_failure "$source names $page, which does not exist"
done < <(grep -rIoE 'docs/[a-z/-]+\.md' bootstrap meson.build "${SOURCE_DIRECTORIES[@]}")

packaging/docs/readme-figures.sh check || status=1
packaging/docs/reference-tables.sh check "$program" || status=1
exit "$status"
