#!/bin/sh
# Compares the mean and the 95th percentile of each summary row of `validate --format markdown`, read
# from standard input, with the ceilings in FILE.
#
#     check   fails if a figure exceeds its ceiling, or if only one of the two exists
#     lower   as check, but also lowers ceilings to their figures and adds those of new rows
#     reset   sets every ceiling to its figure, and drops those of removed rows
#
# Usage: ceilings.sh check|lower|reset FILE
set -eu

action=$1 file=$2
case $action in
check | lower | reset) ;;
*)
    echo "the action is '$action'; expected check, lower or reset" >&2
    exit 2
    ;;
esac

new_file=$(mktemp)
trap 'rm -f "$new_file"' EXIT
status=0
awk -F ' *[|] *' -v action="$action" -v file="$file" '
    function report_failure(key, message) {
        gsub("\t", ": ", key)
        print key ": " message >"/dev/stderr"
        has_failed = 1
    }

    function compare_figure(key, figure) {
        if (action == "reset" || (action == "lower" && !(key in ceilings)))
            ceilings[key] = figure
        if (!(key in ceilings))
            report_failure(key, "there is no ceiling")
        else if (figure > ceilings[key])
            report_failure(key, figure "% exceeds the ceiling of " ceilings[key] "%")
        else
            ceilings[key] = figure
        print key, ceilings[key]
        delete ceilings[key]
    }

    BEGIN {
        OFS = "\t"
        while ((getline line <file) > 0)
            if (line_count++ && split(line, fields, "\t") == 4)
                ceilings[fields[1] "\t" fields[2] "\t" fields[3]] = fields[4] + 0
        print "table", "question", "statistic", "ceiling_pct"
    }
    /^### / { table = substr($0, 5); is_summary = 0 }
    is_summary && $3 ~ /^[0-9]/ {
        compare_figure(table "\t" $2 "\tmean", $4 + 0)
        compare_figure(table "\t" $2 "\t95th", $6 + 0)
    }
    /^[|] Question [|] Points [|] Mean [|] Median [|] 95th [|]/ { is_summary = 1 }
    END {
        for (key in ceilings)
            if (action != "reset") {
                report_failure(key, "the figure is missing")
                print key, ceilings[key]
            }
        exit has_failed
    }' >"$new_file" || status=$?

# awk exits with 1 after a failed comparison, and with 2 if its output is incomplete.
if [ "$action" != check ] && [ "$status" -le 1 ]; then
    cp "$new_file" "$file"
fi
exit "$status"
