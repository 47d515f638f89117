"""The workloads that run on PyTorch."""

import torch

import jitted
import libraries
import networks
from arrays import TIMED_RANGE
from steps import Step, Workload, print_checksums

WORKLOADS: dict[str, Workload] = {
    "square-fp32": libraries.set_up_square_matmuls_fp32,
    "square-bf16": libraries.set_up_square_matmuls_bf16,
    "products-tf32": libraries.set_up_matmuls_tf32,
    "skinny-bf16": libraries.set_up_skinny_matmuls_bf16,
    "skinny-fp32": libraries.set_up_skinny_matmuls_fp32,
    "attention": libraries.set_up_attention,
    "convolve-bf16": libraries.set_up_convolution_bf16,
    "convolve-tf32": libraries.set_up_convolution_tf32,
    "normalise": libraries.set_up_normalisation,
    "transforms": libraries.set_up_ffts,
    "sparse-products": libraries.set_up_sparse_matmuls,
    "triton-product": jitted.set_up_matmul,
    "triton-fused": jitted.set_up_fused_kernels,
    "prefill": networks.set_up_prefill,
    "decode": networks.set_up_decode,
    "decode-graph": networks.set_up_decode_graph,
    "train-resnet": networks.set_up_resnet_training,
    "train-layer": networks.set_up_layer_training,
    "compiled-layer": networks.set_up_compiled_layer,
    "side-streams": networks.set_up_side_streams,
    "generate": networks.set_up_token_generation,
}


def set_up_workload(name: str) -> Step:
    if name not in WORKLOADS:
        raise SystemExit(f"there is no workload {name}; there are {', '.join(WORKLOADS)}")
    torch.manual_seed(1)
    return WORKLOADS[name]()


def time_step(step: Step) -> list[torch.Tensor]:
    """Runs the step twice, so that the timed run starts with L2 in its steady state."""
    step()
    with torch.cuda.nvtx.range(TIMED_RANGE):
        return step()


def run_workload(name: str) -> None:
    step = set_up_workload(name)
    step()
    torch.cuda.synchronize()
    print_checksums(time_step(step))
