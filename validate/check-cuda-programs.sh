#!/bin/sh
# Compiles every workload and microbenchmark to PTX, which finds errors far sooner than a build.
# Usage: check-cuda-programs.sh NVCC [OPTION]...
set -eu

cd "$(dirname "$0")"
find workloads microbenchmarks -name '*.cu' -print0 |
    xargs -0 -n 1 -P "$(nproc)" "$@" -arch=sm_90 -ptx -o /dev/null
