#!/bin/sh
# Includes point one way and directories stay small, as docs/contributing.md specifies.
set -eu
cd "$(dirname "$(readlink -f "$0")")/.."

MAX_MODULE_COUNT=16
status=0

# Fails if a file in the directory $1 includes a project header whose path does not start with one
# of the alternatives in $2.
allow_includes() {
    test -d "$1"
    if grep -rnE '^#include ("[a-z]+/|<warpstep/)' "$1" | grep -vE "#include .($2)/"; then
        status=1
    fi
}

# Fails if a file in the directory $1 includes a header from one of the alternatives in $2.
forbid_includes() {
    test -d "$1"
    if grep -rnE "^#include \"($2)/" "$1"; then
        status=1
    fi
}

lower_layers=
for layer in base traces models sim analysis validate; do
    lower_layers=${lower_layers:+$lower_layers|}$layer
    allow_includes "$layer" "$lower_layers"
done
allow_includes include warpstep
allow_includes api "$lower_layers|warpstep|api"
allow_includes output 'base|warpstep|output'
allow_includes cli 'base|warpstep|output|cli'

forbid_includes sim/core 'sim/(sampling|runtime|stats)'
forbid_includes sim/sampling sim/runtime
for directory in traces/format traces/locality traces/sketch traces/sass traces/accel_sim \
    models sim analysis; do
    forbid_includes "$directory" traces/capture
done

# The core calls the operating system only through base/os. Elsewhere, it includes no POSIX header
# and calls no function of <stdio.h>, <stdlib.h> or <time.h> that reaches the operating system.
os_headers='unistd|fcntl|dirent|dlfcn|link|pthread|threads|sched|signal|spawn|poll|glob|ftw|pwd|sys/.*'
os_functions='fopen|fdopen|freopen|popen|tmpfile|remove|rename|realpath|mkstemp|mkdtemp|system|exit'
os_functions="$os_functions|(secure_)?getenv|setenv|clock_gettime|timespec_get|printf|puts"
if find base traces models sim analysis -path base/os -prune -o -path traces/capture -prune -o \
    -name '*.[ch]' -exec grep -nHE \
    "^#include <($os_headers)\\.h>|(^|[^[:alnum:]_.>:])($os_functions)\\(" {} + |
    grep -v '<sys/queue\.h>'; then # sys/queue.h has only list macros
    echo "the lines above reach the operating system; expected a call into base/os"
    status=1
fi

# A module is a source file, a header, or both with one stem.
find base traces models sim analysis validate include api output cli benchmark \
    -path validate/workloads -prune -o -path validate/microbenchmarks -prune -o \( -name '*.[ch]' -o -name '*.cu' \) -print |
    sed 's/\.[a-z]*$//' | sort -u | sed 's|/[^/]*$||' | sort | uniq -c |
    awk -v limit="$MAX_MODULE_COUNT" '
        $1 > limit { print $2 " has " $1 " modules; expected at most " limit; failed = 1 }
        END { exit failed }' || status=1
exit $status
