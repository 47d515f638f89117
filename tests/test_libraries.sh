#!/bin/sh
# Checks the symbols of the static libraries: the core starts no process, uses no CUDA and needs
# neither of the others, and capture does not need validate.
# Usage: test_libraries.sh CORE CAPTURE VALIDATE
set -eu
core=$1 capture=$2 validate=$3
status=0

# Prints the external symbols of the library $2 that the nm option $1 selects.
list_symbols() {
    nm --extern-only --format=posix "$1" "$2" | awk 'NF > 1 { print $1 }' | sort -u
}

# Fails if the library $1 references a symbol that the library $2 defines.
forbid_dependency() {
    definitions=$(list_symbols --defined-only "$2")
    test -n "$definitions"
    if list_symbols --undefined-only "$1" | grep -Fx "$definitions"; then
        echo "$1 references the symbols above; expected none from $2"
        status=1
    fi
}

forbid_dependency "$core" "$capture"
forbid_dependency "$core" "$validate"
forbid_dependency "$capture" "$validate"

process_symbols='v?fork|clone3?|f?exec[lv][a-z]*|posix_spawn.*|system|popen|kill|waitpid'
# Capture runs programs, so a match there shows that the pattern and the listing work.
list_symbols --undefined-only "$capture" | grep -qxE "$process_symbols"
if list_symbols --undefined-only "$core" | grep -xE "$process_symbols|dlopen|cu[A-Z].*|cu(da|pti)[A-Z].*"; then
    echo "$core references the symbols above; expected no process control and no CUDA"
    status=1
fi
exit $status
