"""The workloads of array libraries other than PyTorch. Each imports only its own library, sets up
its data, and returns a step that waits for its kernels and gives a checksum."""

import math
from collections.abc import Callable
from typing import Any

Step = Callable[[], float]

TIMED_RANGE = "timed"


def set_up_jax_layers() -> Step:
    import jax

    widths = [2048, 4096, 4096, 2048, 4096, 1024]
    keys = jax.random.split(jax.random.key(1), len(widths))
    inputs = jax.random.normal(keys[0], (4096, widths[0]), "bfloat16")
    weights = [
        jax.random.normal(key, (rows, columns), "bfloat16") / math.sqrt(rows)
        for key, rows, columns in zip(keys[1:], widths[:-1], widths[1:], strict=True)
    ]

    def apply_layers(x: Any, matrices: list[Any]) -> Any:
        for matrix in matrices:
            x = jax.nn.gelu(x @ matrix)
        return abs(x).mean(dtype="float32")

    compiled = jax.jit(apply_layers)
    return lambda: float(compiled(inputs, weights))


def set_up_cupy_solve() -> Step:
    import cupy

    generator = cupy.random.default_rng(1)
    matrix = generator.standard_normal((2048, 2048), dtype="float32")
    right_sides = generator.standard_normal((2048, 64), dtype="float32")

    def run_step() -> float:
        solution = cupy.linalg.solve(matrix, right_sides)
        return float(cupy.abs(matrix @ solution - right_sides).max())

    return run_step


def set_up_numba_heat() -> Step:
    import numpy

    vars(numpy).setdefault("row_stack", numpy.vstack)  # numba-cuda needs it; NumPy 2.5 has none
    from numba import cuda

    side = 4096

    def diffuse(source: Any, target: Any) -> None:
        column, row = cuda.grid(2)
        if 0 < row < side - 1 and 0 < column < side - 1:
            vertical = source[row - 1, column] + source[row + 1, column]
            horizontal = source[row, column - 1] + source[row, column + 1]
            target[row, column] = numpy.float32(0.25) * (vertical + horizontal)

    def sum_columns(source: Any, sums: Any) -> None:
        column, band = cuda.grid(2)
        total = numpy.float32(0)
        for row in range(64 * band, 64 * band + 64):
            total += source[row, column]
        sums[band, column] = total

    diffuse_kernel, sum_kernel = cuda.jit(diffuse), cuda.jit(sum_columns)
    initial = numpy.random.default_rng(1).random((side, side), dtype="float32")
    fields = [cuda.to_device(initial), cuda.to_device(initial)]
    sums = cuda.device_array((side // 64, side), dtype="float32")

    def run_step() -> float:
        for i in range(4):
            diffuse_kernel[(side // 32, side // 8), (32, 8)](fields[i % 2], fields[1 - i % 2])
        sum_kernel[(side // 128, side // 64), (128, 1)](fields[0], sums)
        return float(sums[0, 1])

    return run_step


WORKLOADS: dict[str, Callable[[], Step]] = {
    "jax-layers": set_up_jax_layers,
    "cupy-solve": set_up_cupy_solve,
    "numba-heat": set_up_numba_heat,
}


def run_workload(name: str) -> None:
    """Runs the step three times, so that the timed run starts with L2 in its steady state."""
    step = WORKLOADS[name]()

    from cupy.cuda import nvtx

    step()
    step()
    nvtx.RangePush(TIMED_RANGE)
    checksum = step()
    nvtx.RangePop()
    print(f"{checksum:.6g}")
    if not math.isfinite(checksum):
        raise SystemExit(f"the checksum is {checksum}; expected a finite number")
