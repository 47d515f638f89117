#!/bin/sh
# Fails unless every binary in DIRECTORY runs on a base Ubuntu 22.04 plus NVIDIA's libraries, and no
# file in DIRECTORY contains any TEXT.
# Usage: check-portable.sh DIRECTORY [TEXT]...
set -eu
export LC_ALL=C

directory=$1
shift
[ -d "$directory" ] || {
    echo "$directory is not a directory" >&2
    exit 2
}

check_elf() {
    readelf -W --dynamic --version-info "$1" | file=$1 awk '
        function report_violation(text) { print ENVIRON["file"] ": " text }
        /\(NEEDED\)/ && $NF !~ /^\[(libc|libm|libdl|librt|libpthread|ld-linux[^.]*)\.so/ &&
            $NF !~ /^\[(libcuda|libcupti|libsanitizer-public)\.so/ { report_violation("needs " $NF) }
        /\((RPATH|RUNPATH)\)/ { report_violation("searches " $NF) }
        # Versions with no number, such as GLIBC_ABI_DT_RELR, are newer or private.
        $2 == "Name:" && $3 ~ /^GLIBC_/ {
            split(substr($3, 7), part, ".")
            if (part[1] != "2" || part[2] + 0 > 35)
                report_violation("needs " $3 "; Ubuntu 22.04 has 2.35")
        }'
}

command -v readelf >/dev/null || {
    echo "readelf is missing; install binutils" >&2
    exit 2
}
violations=$(
    find "$directory" -type f | while IFS= read -r file; do
        [ "$(od -An -N4 -tx1 "$file")" != ' 7f 45 4c 46' ] || check_elf "$file"
    done
    find "$directory" -type l -lname '/*' -printf '%p: links to %l\n'
    for text; do
        grep -rlF -e "$text" "$directory" | while IFS= read -r file; do
            echo "$file: contains $text"
        done
    done
)
[ -z "$violations" ] || {
    printf '%s\n' "$violations" >&2
    exit 1
}
