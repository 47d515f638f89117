#!/bin/bash
# Fuzzes one reader under ASan and UBSan. Failing inputs are kept in BUILD/READER/faults, and
# each run resumes from the previous run's corpus.
set -euo pipefail
if [ $# -lt 3 ]; then
    echo "usage: $0 BUILD trace|records|disassembly|sketch|card|accel_sim|csv SECONDS [FLAG...]" >&2
    exit 2
fi
build=$(realpath -m "$1") reader=$2 seconds=$3
work_directory=$(realpath -m "$1")/$2
shift 3
cd "$(dirname "$0")/../.."

[ -f "$build/build.ninja" ] ||
    CC=clang-22 meson setup "$build" -Dfuzz=true -Dcuda=disabled -Dbuildtype=debug -Doptimization=2 \
        -Db_sanitize=address,undefined -Db_lundef=false -Dc_args=-fno-sanitize-recover=all
ninja -C "$build" "tests/fuzz/fuzz_$reader"
mkdir -p "$work_directory/corpus" "$work_directory/faults"

if [ -z "${RECORDS:-}" ]; then
    RECORDS=$build/features
    mkdir -p "$RECORDS"
    tar -xzf tests/traces/capture/data/features.tar.gz -C "$RECORDS"
    # A second process with ranges, threads and graph edges, and a launch filter.
    tar -xzf tests/traces/capture/data/concurrent.tar.gz -C "$RECORDS" timing-1.rec
    tar -xzf tests/traces/capture/data/waits-8.tar.gz -C "$RECORDS" choice-0.rec
fi

# For a reader of directories, a seed is a line with the file name, then the file's bytes.
add_directory_seeds() {
    export WARPSTEP_FUZZ_DIRECTORY=$1
    shift
    for file; do
        { basename "$file" && cat "$file"; } >"$work_directory/corpus/$(basename "$file")"
    done
}

# The fuzzer's dictionary is the code spans of the format's manual page: its keys and units.
manual=/dev/null
echo '"4294967296"' >"$work_directory/dictionary"
case $reader in
trace) find traces/examples -name '*.wst' -size -26k -exec cp {} "$work_directory/corpus" \; ;;
sketch) manual=docs/sketches.md && cp traces/examples/*.yaml tests/fuzz/seeds/sketch/* "$work_directory/corpus" ;;
card) manual=docs/cards.md && cp configs/architectures/sm_{10,90}.yaml tests/fuzz/seeds/card/* "$work_directory/corpus" ;;
csv) manual=docs/timings.md && cp tests/fuzz/seeds/csv/* "$work_directory/corpus" ;;
accel_sim) add_directory_seeds "$PWD/tests/fuzz/seeds/accel_sim" tests/fuzz/seeds/accel_sim/* ;;
records)
    shopt -s nullglob
    add_directory_seeds "$RECORDS" "$RECORDS"/{timing*,choice*,paths*,*.cubin}
    ;;
disassembly)
    add_directory_seeds "$RECORDS" "$RECORDS"/*.sass
    sed -i 's/   */ /g' "$work_directory"/corpus/*.sass
    cat "$RECORDS"/*.sass | tr -s ' ' | awk -v to="$work_directory/corpus/f" '
        /^\.text\./ { n++; file = to n; lines = 0; print ".target sm_90\nf:" >file; next }
        n && lines++ < 80 { print >file }'
    grep -owE '[A-Z][A-Z0-9]+' traces/sass/decode/opcodes.c | sort -u | sed 's/.*/"&"/' >>"$work_directory/dictionary"
    ;;
esac
sed 's/ /\n/g' "$manual" | sed -nE 's/.*\x60([a-zA-Z0-9_.]+)\x60.*/"\1"/p' | sort -u >>"$work_directory/dictionary"

TMPDIR=$(mktemp -d)
export TMPDIR UBSAN_OPTIONS=print_stacktrace=1
trap 'rm -rf "$TMPDIR"' EXIT
"$build/tests/fuzz/fuzz_$reader" -max_total_time="$seconds" -timeout=60 -rss_limit_mb=3072 \
    -dict="$work_directory/dictionary" -artifact_prefix="$work_directory/faults/" -print_final_stats=1 "$@" "$work_directory/corpus"
