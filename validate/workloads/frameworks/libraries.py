"""Single calls into cuBLAS, cuDNN, cuFFT, cuSPARSE and PyTorch's own kernels."""

import torch
from torch import nn
from torch.nn import functional

from steps import BF16, Step, create_random_tensor


def set_up_square_matmuls_fp32() -> Step:
    a, b = create_random_tensor(2048, 2048), create_random_tensor(2048, 2048)
    return lambda: [a @ b]


def set_up_square_matmuls_bf16() -> Step:
    a, b = (
        create_random_tensor(4096, 4096, dtype=BF16),
        create_random_tensor(4096, 4096, dtype=BF16),
    )
    return lambda: [a @ b]


def set_up_matmuls_tf32() -> Step:
    a, b, rows = (
        create_random_tensor(3072, 3072),
        create_random_tensor(3072, 3072),
        create_random_tensor(32, 3072),
    )

    def run_step() -> list[torch.Tensor]:
        torch.set_float32_matmul_precision("high")
        results = [a @ b, functional.linear(rows, a), functional.linear(rows, b)]
        torch.set_float32_matmul_precision("highest")
        return results

    return run_step


def set_up_skinny_matmuls(dtype: torch.dtype, batch_sizes: list[int]) -> Step:
    pairs = [
        (create_random_tensor(n, 4096, dtype=dtype), create_random_tensor(8192, 4096, dtype=dtype))
        for n in batch_sizes
    ]
    return lambda: [functional.linear(rows, weights) for rows, weights in pairs]


def set_up_skinny_matmuls_bf16() -> Step:
    return set_up_skinny_matmuls(BF16, [1, 8, 32, 64])


def set_up_skinny_matmuls_fp32() -> Step:
    return set_up_skinny_matmuls(torch.float32, [1, 16])


def set_up_attention() -> Step:
    q, k, v = (create_random_tensor(2, 16, 2048, 128, dtype=BF16) for _ in range(3))
    return lambda: [
        functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
        for causal in (False, True)
    ]


def set_up_convolution_bf16() -> Step:
    layout = torch.channels_last
    images = create_random_tensor(64, 128, 56, 56, dtype=BF16).contiguous(memory_format=layout)
    wide = create_random_tensor(128, 128, 3, 3, dtype=BF16).contiguous(memory_format=layout)
    narrow = create_random_tensor(256, 128, 1, 1, dtype=BF16).contiguous(memory_format=layout)
    return lambda: [functional.conv2d(functional.conv2d(images, wide, padding=1), narrow)]


def set_up_convolution_tf32() -> Step:
    layers = nn.Sequential(
        nn.Conv2d(64, 128, 3, padding=1),
        nn.BatchNorm2d(128),
        nn.ReLU(),
        nn.Conv2d(128, 128, 3, stride=2, padding=1),
    )
    layers.cuda().eval().requires_grad_(False)
    images = create_random_tensor(32, 64, 64, 64)
    return lambda: [layers(images)]


def set_up_normalisation() -> Step:
    tokens, scale = (
        create_random_tensor(8192, 4096, dtype=BF16),
        create_random_tensor(4096, dtype=BF16),
    )
    scores, images = create_random_tensor(16384, 1024), create_random_tensor(16, 128, 64, 64)
    return lambda: [
        functional.layer_norm(tokens, [4096], scale, scale),
        functional.rms_norm(tokens, [4096], scale),
        scores.softmax(-1),
        functional.group_norm(images, 32),
    ]


def set_up_ffts() -> Step:
    signals = create_random_tensor(2048, 4096, dtype=torch.complex64)
    images = create_random_tensor(16, 1024, 1024)
    return lambda: [torch.fft.fft(signals), torch.fft.rfft2(images)]


def set_up_sparse_matmuls() -> Step:
    rows = 1 << 17
    lengths = torch.randint(8, 120, (rows,))
    starts = functional.pad(lengths.cumsum(0), (1, 0))
    row_indices = torch.arange(rows).repeat_interleave(lengths)
    indices = torch.arange(len(row_indices)) - starts[row_indices]
    columns = indices * 1024 + (row_indices + torch.randint(64, row_indices.shape)) % 1024
    matrix = torch.sparse_csr_tensor(
        starts.int().cuda(),
        columns.int().cuda(),
        create_random_tensor(len(row_indices)),
        (rows, rows),
    )
    vector, dense = create_random_tensor(rows), create_random_tensor(rows, 16)
    return lambda: [matrix @ vector, matrix @ dense]
