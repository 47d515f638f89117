#!/bin/bash
# Checks the injected libraries and the microbenchmarks against the headers of CUDA 12.4, the oldest
# toolkit that they support. The headers are fetched from conda-forge into DIRECTORY once.
set -euo pipefail
if [ $# -ne 1 ]; then
    echo "usage: $0 DIRECTORY" >&2
    exit 2
fi
directory=$(realpath -m "$1")
cd "$(dirname "$0")/.."

if [ ! -f "$directory/compute-sanitizer/include/sanitizer.h" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "skipped: fetching the headers of CUDA 12.4 needs micromamba" >&2
        exit 0
    fi
    micromamba create -q -y -p "$directory" -c conda-forge --no-deps \
        cuda-{cudart-dev_linux-64,crt-dev_linux-64,cccl_linux-64,cupti-dev,sanitizer-api}=12.4
fi

includes=(-I. -isystem "$directory/targets/x86_64-linux/include"
    -isystem "$directory/compute-sanitizer/include")
"${CC:-cc}" -std=gnu23 -D_GNU_SOURCE -Wall -Wextra -Werror -fsyntax-only "${includes[@]}" \
    traces/capture/inject/*.c tests/traces/capture/inject/mock_cuda/*.c

# Without that toolkit's nvcc, only the names that the CUDA sources use can be checked.
grep -rohwE 'cu(da|pti)?[A-Z]\w+|CU(DA|PTI)?_[A-Z0-9_]+|CU(pti_)?[A-Za-z][a-z]\w+|Sanitizer\w+|SANITIZER_\w+' \
    --include='*.cu' --include='*.h' validate/calibrate traces/capture/inject | sort -u |
    while read -r name; do
        if ! grep -rqw "$name" "$directory"/{targets/x86_64-linux,compute-sanitizer}/include &&
            ! grep -rqw "define $name" validate/calibrate; then
            echo "CUDA 12.4 has no $name" >&2
            exit 1
        fi
    done
