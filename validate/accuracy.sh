#!/bin/sh
# Keeps the tables of docs/accuracy.md, the figures of README.md and validate/bands.csv equal to the
# results of `validate`, and those results within validate/ceilings.tsv. `update` lowers the ceilings
# of figures that improved, and raises ceilings only with --raise-ceilings.
# Usage: accuracy.sh check|update PROGRAM [--raise-ceilings]
set -eu

action=$1
program=$(realpath "$2")
case $action,${3-} in
check,) ceiling_action=check ;;
update,) ceiling_action=lower ;;
update,--raise-ceilings) ceiling_action=reset ;;
*)
    echo "usage: accuracy.sh check|update PROGRAM; update also takes --raise-ceilings" >&2
    exit 2
    ;;
esac
cd "$(dirname "$0")/.."
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT

# Any change in accuracy appears in the tables, so the tolerance is set high enough never to fail.
"$program" validate --format markdown --tolerance 1000% --bands "$work_directory/bands.csv" \
    >"$work_directory/tables"
echo >>"$work_directory/tables"

if [ "$action" = update ]; then
    cp "$work_directory/bands.csv" validate/bands.csv
fi
if ! packaging/docs/section.sh "$action" docs/accuracy.md validate <"$work_directory/tables" ||
    ! diff -u validate/bands.csv "$work_directory/bands.csv"; then
    echo "Accuracy has changed. If that is intended, run: validate/accuracy.sh update $program" >&2
    exit 1
fi
packaging/docs/readme-figures.sh "$action"
if ! validate/ceilings.sh "$ceiling_action" validate/ceilings.tsv <"$work_directory/tables"; then
    echo "Accuracy is worse. To accept that, run: validate/accuracy.sh update $program --raise-ceilings" >&2
    exit 1
fi
