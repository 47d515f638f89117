"""What the framework workloads share. A workload sets up its data and returns its step."""

from collections.abc import Callable

import torch

Step = Callable[[], list[torch.Tensor]]
Workload = Callable[[], Step]

BF16 = torch.bfloat16


def create_random_tensor(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(*shape, dtype=dtype, device="cuda")


def capture_as_graph(step: Step, stream: torch.cuda.Stream) -> Step:
    """Returns a step that replays `step` as a CUDA graph, after one run to initialize libraries."""
    graph = torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()
        stream.synchronize()
        graph.capture_begin()
        results = step()
        graph.capture_end()

    def replay_graph() -> list[torch.Tensor]:
        graph.replay()
        return results

    return replay_graph


def print_checksums(results: list[torch.Tensor]) -> None:
    """Prints each result's mean absolute value, and exits if one is not finite."""
    means = [result.detach().abs().float().mean() for result in results]
    print(*(f"{float(mean):.6g}" for mean in means))
    if not all(mean.isfinite() for mean in means):
        raise SystemExit("a result is not finite")
