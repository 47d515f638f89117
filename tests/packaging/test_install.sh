#!/bin/bash
# Installs or unpacks warpstep in a temporary directory, moves it, and uses it from there.
# Usage: test_install.sh build DIR | archive FILE | deb FILE
set -euo pipefail
unset WARPSTEP_HOME LD_LIBRARY_PATH
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR

source_path=$(realpath "$2")
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
cd "$temp_directory"
mkdir first
case $1 in
build) meson install -C "$source_path" --destdir "$temp_directory/first" --no-rebuild --quiet ;;
archive) tar -xf "$source_path" -C first ;;
deb) dpkg-deb -x "$source_path" first ;;
esac
mv first moved

find_installed() {
    find "$temp_directory/moved" "$@" | grep .
}

assert_equal() {
    [ "$1" = "$2" ] || {
        printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
        return 1
    }
}

ln -s "$(find_installed -path '*/bin/warpstep')" warpstep
library=$(find_installed -name libwarpstep.so)
library_directory=$(dirname "$library")
data_directory=$(dirname "$(find_installed -type d -name configs)")
docs_directory=$(dirname "$(find_installed -name install.md)")

echo '== the program finds the installed data, and not the source tree'
cp "$data_directory/traces/examples/stream.wst" "$data_directory/traces/examples/only-installed.wst"
assert_equal "$(./warpstep sweep only-installed --sms 8,16 --format csv | cut -d, -f3 | xargs)" 'sms 8 16'
./warpstep validate --name compute --tolerance 1000% --format csv >points.csv 2>notes
grep -q fewer-sms points.csv
grep -q more-sms points.csv
test -s "$data_directory/validate/bands.csv"
test -s "$docs_directory/labs/a-scaling.md"

echo '== the library exports what the headers declare, and has no way to print or exit'
assert_equal "$(nm -D --defined-only --format=just-symbols "$library" | sort)" \
    "$(find_installed -path '*/warpstep/*.h' -exec grep -hE '^[a-z]' {} + | grep -oE '\bws_[a-z_0-9]+\(' |
        tr -d '(' | sort -u)"
assert_equal "$(nm -D --undefined-only "$library" |
    grep -E ' (stdout|stderr|(__)?printf(_chk)?|puts|putchar|perror|_?exit|signal)(@|$)')" ''

echo '== the example builds with pkg-config alone'
PKG_CONFIG_PATH=$library_directory/pkgconfig
export PKG_CONFIG_PATH
if grep -q '^libdir=/usr/' "$PKG_CONFIG_PATH/warpstep.pc"; then # it is not really in /usr
    export PKG_CONFIG_SYSROOT_DIR=$temp_directory/moved LD_LIBRARY_PATH=$library_directory
fi
read -ra flags <<<"$(pkg-config --cflags --libs warpstep)"
assert_equal "warpstep $(pkg-config --modversion warpstep)" "$(./warpstep --version)"
cc "$docs_directory/examples/sweep.c" -o sweep "${flags[@]}"
# On 128 SMs stream is memory-bound, so a card with a tenth of the bandwidth is several times
# slower. One SM does not saturate even that bandwidth.
./sweep only-installed 335 >sweep.csv
assert_equal "$(awk -F, '$1 == 1 || $1 == 128 { print int($3 / $2 / 4) ? "slower" : "similar" }' sweep.csv |
    xargs)" 'similar slower'
assert_equal "$(./sweep only-installed fast 2>&1 | grep -c 'sweep: .*dram.gbytes_per_s')" 1

if timing=$(find_installed -name libwarpstep-timing.so) && find_installed -name libwarpstep-paths.so >/dev/null; then
    echo '== the program, and the library inside another, inject the installed capture library'
    # Empty files mock NVIDIA's. The captured program only prints its injection path.
    mkdir -p toolkit/lib toolkit/bin
    cc -shared -xc /dev/null -o toolkit/lib/libcuda.so.1
    touch toolkit/bin/nvdisasm toolkit/lib/libsanitizer-public.so \
        "toolkit/lib/$(readelf -d "$timing" | grep -o 'libcupti[^]]*')"
    cc -xc - -o embedded "${flags[@]}" <<'END'
#include <unistd.h>
#include <warpstep/warpstep.h>
int main(int argc, const char **argv)
{
    return chdir("/") || !ws_capture(&(ws_capture_options){ .command = argv + 1 }, NULL);
}
END
    # The library is loaded by a relative path, from a directory that the program then leaves.
    for capture in './warpstep capture -o app.wst --' ./embedded; do
        assert_equal "$(CUDA_HOME=$temp_directory/toolkit \
            LD_LIBRARY_PATH=$temp_directory/toolkit/lib:.${library_directory#"$temp_directory"} \
            $capture printenv CUDA_INJECTION64_PATH 2>/dev/null </dev/null || :)" "$(realpath "$timing")"
    done
fi

echo '== each header is self-contained, in C99 and in C++'
find_installed -path '*/warpstep/*.h' | while read -r header; do
    for compiler in 'cc -xc -std=c99' 'c++ -xc++ -std=c++11'; do
        echo "#include <warpstep/${header##*/}>" |
            $compiler - -fsyntax-only -Wall -Wextra -pedantic -Werror "${flags[@]}"
    done
done

echo '== the man page has every command and option of the help'
manual=$(zcat -f "$(find_installed -name 'warpstep.1*')" | sed 's/\\-/-/g')
names=$(./warpstep help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')
grep -qx sweep <<<"$names"
for name in $names; do
    section=$(awk -v name="$name" '/^\.SS/ { getline; on = $2 == name } on' <<<"$manual")
    for option in "warpstep $name" $(./warpstep help "$name" | grep -oP '^  (-., )?\K--[a-z-]+'); do
        [ "$option" = --help ] || grep -qe "$option" <<<"$section"
    done
done

echo '== completion'
completion=$(find_installed -path '*/completions/warpstep')
# The arguments are the words after the program's name; the last is the word to complete.
list_completions() {
    bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
             _warpstep "$1" "${@: -1}" "${@: -2:1}"; printf "%s\n" "${COMPREPLY[@]}" | sort | xargs' \
        "$completion" ./warpstep "$@"
}
assert_equal "$(list_completions sw)" sweep
assert_equal "$(list_completions help occ)" occupancy
assert_equal "$(list_completions sweep --scale)" --scale-memory
assert_equal "$(list_completions cards --scale)" ''
assert_equal "$(list_completions run only-i)" only-installed
assert_equal "$(list_completions run --exact only-i)" only-installed
assert_equal "$(list_completions run stairs --card 8800gtx)" 8800gtx
assert_equal "$(list_completions run stairs --card = k6)" k620
assert_equal "$(list_completions run stairs --format '')" 'csv json table'
assert_equal "$(list_completions run stairs --sms '')" ''
assert_equal "$(list_completions run stairs --set sm.poli)" sm.policy=
assert_equal "$(list_completions capture -o app.wst -- poi)" points.csv
