#!/bin/bash
# Generates the tables of docs/commands.md and docs/cards.md from the program's own output.
# Usage: reference-tables.sh check|update PROGRAM
set -euo pipefail

action=$1
program=$(realpath "$2")
cd "$(dirname "$0")/../.."

# Converts the list under the heading $1 of a help text to lines of "term<TAB>description".
parse_help_list() {
    awk -v heading="$1" '
        $0 == heading { in_list = 1; next }
        $0 == "" { in_list = 0 }
        in_list && /^  [^ ]/ {
            split(substr($0, 3), parts, /  +/)
            terms[++count] = parts[1]
            descriptions[count] = parts[2]
        }
        in_list && sub(/^   +/, "") {
            descriptions[count] = descriptions[count] (descriptions[count] == "" ? "" : " ") $0
        }
        END { for (i = 1; i <= count; i++) print terms[i] "\t" descriptions[i] }'
}

# Converts CSV on standard input to Markdown rows of the columns that the arguments name. The first
# is formatted as code.
format_csv_rows() {
    tr -d '\r' | awk -v names="$*" '
        {
            for (count = 0; $0 != ""; $0 = substr($0, RLENGTH + 2)) {
                match($0, /^("([^"]|"")*"|[^,]*)/)
                field = substr($0, 1, RLENGTH)
                if (field ~ /^"/)
                    field = substr(field, 2, length(field) - 2)
                gsub(/""/, "\"", field)
                fields[++count] = field
            }
        }
        NR == 1 {
            for (i = 1; i <= count; i++) column_index[fields[i]] = i
            name_count = split(names, selected, " ")
        }
        NR > 1 {
            row = "| `" fields[column_index[selected[1]]] "` |"
            for (i = 2; i <= name_count; i++) row = row " " fields[column_index[selected[i]]] " |"
            print row
            split("", fields)
        }'
}

print_commands() {
    printf '| Command | Purpose |\n|---|---|\n'
    "$program" help | parse_help_list Commands: | awk -F '\t' '{ print "| `" $1 "` | " $2 " |" }'
}

# An option has one row for each distinct description, which lists the commands that share it.
print_options() {
    local command

    printf '| Option | Commands | Meaning |\n|---|---|---|\n'
    "$program" help | parse_help_list Commands: | cut -f 1 | while read -r command; do
        "$program" help "$command" | parse_help_list Options: | sed "s/|/\\\\|/g; s/^/$command\t/"
    done | awk -F '\t' '
        { key = $2 "\t" $3; separator = key in commands ? ", " : "" }
        { commands[key] = commands[key] separator $1 }
        END {
            for (key in commands) {
                split(key, parts, "\t")
                print "| `" parts[1] "` | " commands[key] " | " parts[2] " |"
            }
        }' | LC_ALL=C sort
}

# Prints the CSV header of the command in the arguments after $1, with the label $1.
print_column_row() {
    local label=$1 header

    shift
    header=$("$program" "$@" --format csv 2>/dev/null | sed -n '1{s/\r//; s/,/, /g; p}')
    echo "| \`$label\` | \`$header\` |"
}

print_columns() {
    printf '| Command | Columns |\n|---|---|\n'
    print_column_row run run stairs
    print_column_row 'run --by kernel' run stairs --by kernel
    print_column_row 'run --by range' run prefill --by range
    print_column_row sweep sweep stairs --sms 1,2
    print_column_row 'sweep --by kernel' sweep stairs --sms 1,2 --by kernel
    print_column_row 'sweep --split' sweep stairs stairs --split --sms 8
    print_column_row explain explain stairs
    print_column_row 'explain --from' explain stairs --from h100 --to h200
    print_column_row fit fit stairs --sms 8
    print_column_row 'amdahl INPUT' amdahl stairs --sms 1,2 --cpu-time 1s
    print_column_row 'amdahl --serial' amdahl --serial 0.1 --observed 5
    print_column_row validate validate --name one-block --tolerance 1000%
    print_column_row occupancy occupancy --threads 32
    print_column_row cards cards
    print_column_row 'cards --parameters' cards h100 --parameters
    print_column_row examples examples
}

print_catalogue() {
    printf '| Card | Title | Capability | SMs | FP32 GFLOPS | DRAM GB/s | Basis |\n'
    printf '|---|---|--:|--:|--:|--:|---|\n'
    "$program" cards --format csv |
        format_csv_rows card title compute_capability sms fp32_gflops dram_gbytes_per_s basis
}

print_parameters() {
    printf '| Key | H100 | Meaning |\n|---|--:|---|\n'
    "$program" cards h100 --parameters --format csv | format_csv_rows key value help
}

# Applies the action to the section $2 of the page $1, with the table on standard input.
apply_table() {
    { echo && cat && echo; } | packaging/docs/section.sh "$action" "$1" "$2"
}

trap 'echo "To regenerate the tables, run: packaging/docs/reference-tables.sh update $program" >&2' ERR
print_commands | apply_table docs/commands.md commands
print_options | apply_table docs/commands.md options
print_columns | apply_table docs/commands.md columns
print_catalogue | apply_table docs/cards.md catalogue
print_parameters | apply_table docs/cards.md parameters
