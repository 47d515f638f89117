"""Triton kernels, which are compiled as the program runs."""

import torch
import triton
import triton.language as tl

from steps import BF16, Step, create_random_tensor


@triton.jit
def multiply_tiles(a: tl.tensor, b: tl.tensor, c: tl.tensor, size: tl.constexpr) -> None:
    rows = tl.program_id(0) * 128 + tl.arange(0, 128)[:, None]
    columns = tl.program_id(1) * 128 + tl.arange(0, 128)[None, :]
    total = tl.zeros((128, 128), tl.float32)
    for first in range(0, size, 64):
        inner = first + tl.arange(0, 64)
        left = tl.load(a + rows * size + inner[None, :])
        total += tl.dot(left, tl.load(b + inner[:, None] * size + columns))
    tl.store(c + rows * size + columns, total.to(tl.bfloat16))


@triton.jit
def soften_rows(
    scores: tl.tensor, probabilities: tl.tensor, width: tl.tensor, padded: tl.constexpr
) -> None:
    in_bounds = tl.arange(0, padded) < width
    indices = tl.program_id(0) * width + tl.arange(0, padded)
    row = tl.load(scores + indices, mask=in_bounds, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(probabilities + indices, powers / tl.sum(powers, 0), mask=in_bounds)


@triton.jit
def gate(gates: tl.tensor, values: tl.tensor, out: tl.tensor) -> None:
    indices = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x = tl.load(gates + indices).to(tl.float32)
    tl.store(out + indices, (x * tl.sigmoid(x) * tl.load(values + indices)).to(tl.bfloat16))


def set_up_matmul() -> Step:
    a, b, c = (create_random_tensor(4096, 4096, dtype=BF16) for _ in range(3))

    def run_step() -> list[torch.Tensor]:
        multiply_tiles[(32, 32)](a, b, c, 4096, num_warps=8)
        return [c]

    return run_step


def set_up_fused_kernels() -> Step:
    scores, probabilities = create_random_tensor(8192, 3072), create_random_tensor(8192, 3072)
    gates, values, gated = (create_random_tensor(4096, 8192, dtype=BF16) for _ in range(3))

    def run_step() -> list[torch.Tensor]:
        soften_rows[(8192,)](scores, probabilities, 3072, 4096, num_warps=8)
        gate[(gates.numel() // 1024,)](gates, values, gated)
        return [probabilities, gated]

    return run_step
