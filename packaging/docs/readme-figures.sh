#!/bin/bash
# Derives the figures in README.md from the generated tables of docs/accuracy.md and docs/speed.md.
# Usage: readme-figures.sh check|update
set -euo pipefail
cd "$(dirname "$0")/../.."

# Prints the cell in row $3 and column $4 of the table in page $1 whose heading starts with $2.
get_cell() {
    awk -F ' *[|] *' -v heading="### $2" -v row="$3" -v column="$4" '
        /^#/ { in_table = index($0, heading) == 1; column_index = 0 }
        in_table && !column_index { for (i = 2; i < NF; i++) if ($i == column) column_index = i }
        in_table && column_index && $2 == row { print $column_index; found = 1; exit }
        END {
            if (!found)
                print FILENAME " has no cell (" row ", " column ") under " heading >"/dev/stderr"
            exit !found
        }' "$1"
}

print_error_row() {
    local label=$1 table=$2 row=$3 mean worst

    mean=$(get_cell docs/accuracy.md "$table" "$row" Mean)
    worst=$(get_cell docs/accuracy.md "$table" "$row" Worst)
    echo "| $label | $mean | $worst |"
}

print_speed_row() {
    local label=$1 table=$2 column=$3 unit=$4 value

    value=$(get_cell docs/speed.md "$table" '**geometric mean**' "$column")
    echo "| $label | $value $unit |"
}

print_figures() {
    printf '\n| Prediction | Mean error | Worst |\n|---|--:|--:|\n'
    print_error_row 'Fewer SMs, anchored' 'Check set' 'Fewer SMs, anchored'
    print_error_row 'More SMs, anchored' 'Check set' 'More SMs, anchored'
    print_error_row 'Fewer SMs, with an extra anchor' 'Check set' 'Fewer SMs, extra anchor'
    print_error_row 'H200 from an H100 trace, anchored' 'Check set' 'Another card, anchored'
    print_error_row 'Blind' 'Check set' Blind
    print_error_row 'Python frameworks on fewer SMs, anchored' 'Frameworks, check set' \
        'Fewer SMs, anchored, all points'

    printf '\n| Speed | Geometric mean |\n|---|--:|\n'
    print_speed_row 'CPU time of one replay of a reference workload' 'One default run: reference' \
        'API, CPU ms' ms
    print_speed_row "Speed-up of \`--exact\` over Accel-Sim, which does more work" \
        'CPU time beside' Ratio times
    print_speed_row "The same, including warpstep's start-up and parsing" 'CPU time beside' \
        'CLI on text, ratio' times
    echo
}

figures=$(mktemp)
trap 'rm -f "$figures"' EXIT
print_figures >"$figures"
if ! packaging/docs/section.sh "$1" README.md figures <"$figures"; then
    echo "To regenerate the README's figures, run: packaging/docs/readme-figures.sh update" >&2
    exit 1
fi
