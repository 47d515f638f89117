"""Runs one framework workload, warmed up, in the NVTX range "timed". Usage: run.py NAME"""

import sys

import arrays


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    if sys.argv[1] in arrays.WORKLOADS:
        arrays.run_workload(sys.argv[1])
        return

    import pytorch  # only here, since importing it changes how other frameworks start CUDA

    pytorch.run_workload(sys.argv[1])


if __name__ == "__main__":
    main()
