#!/bin/sh
# check-portable.sh must reject each kind of portability violation.
set -eu

check_script=$(dirname "$(readlink -f "$0")")/../../packaging/check-portable.sh
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
cd "$temp_directory"
mkdir out

# Builds out/user.so against a library with the soname $1, whose one function has the symbol
# version $2. Further arguments go to the linker command.
link_against_library() {
    echo "$2 { global: used; };" >versions
    echo 'void used(void) {}' | cc -xc - -shared -fPIC -nostdlib -o used.so \
        -Wl,-soname,"$1",--version-script=versions
    shift 2
    echo 'void used(void); void user(void) { used(); }' |
        cc -xc - -xnone used.so -shared -fPIC -nostdlib -o out/user.so "$@"
}

assert_rejected() {
    expected=$1
    shift
    if "$check_script" out "$@" 2>stderr.txt || ! grep -qF "$expected" stderr.txt; then
        echo "expected an error with '$expected', and got: $(cat stderr.txt)" >&2
        exit 1
    fi
}

link_against_library libc.so.6 GLIBC_2.35
"$check_script" out /home/builder/
link_against_library libc.so.6 GLIBC_2.4 # older, though it sorts later as text
"$check_script" out

echo 'built in /home/builder/warpstep' >out/notes
assert_rejected 'out/notes: contains /home/builder/' /home/builder/

link_against_library libc.so.6 GLIBC_2.36
assert_rejected 'needs GLIBC_2.36'
link_against_library libc.so.6 GLIBC_ABI_DT_RELR
assert_rejected 'needs GLIBC_ABI_DT_RELR'
link_against_library libcsv.so.3 CSV
assert_rejected 'needs [libcsv.so.3]'
link_against_library libc.so.6 GLIBC_2.35 -Wl,-rpath,/opt/lib
assert_rejected 'searches [/opt/lib]'
