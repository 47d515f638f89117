"""Times one workload on some SMs while another keeps running on the rest of the card.

Usage: pair.py TIMED BESIDE SMS. SMS, or the rest, must be a count that the default split grants.
"""

import math
import os
import sys
from typing import Any

import torch
from cuda.bindings import driver

from pytorch import set_up_workload, time_step
from steps import Step, capture_as_graph, print_checksums


def check_driver_result(result: tuple[Any, ...]) -> Any:
    """Exits if the status in result[0] is an error, and returns the values after it."""
    if result[0] != driver.CUresult.CUDA_SUCCESS:
        raise SystemExit(f"the driver returned {result[0].name}")
    return result[1] if len(result) == 2 else result[1:]


def split_card(sm_count: int) -> list[Any]:
    """Returns a green context of sm_count SMs, and one of the remaining SMs."""
    kind = driver.CUdevResourceType.CU_DEV_RESOURCE_TYPE_SM
    card = check_driver_result(driver.cuDeviceGetDevResource(0, kind))
    flags = driver.CUgreenCtxCreate_flags.CU_GREEN_CTX_DEFAULT_STREAM
    for requested_count in (sm_count, card.sm.smCount - sm_count):
        groups, _, remainder = check_driver_result(
            driver.cuDevSmResourceSplitByCount(1, card, 0, requested_count)
        )
        if groups[0].sm.smCount == requested_count:
            parts = (
                [groups[0], remainder] if requested_count == sm_count else [remainder, groups[0]]
            )
            descriptions = [
                check_driver_result(driver.cuDevResourceGenerateDesc([part], 1)) for part in parts
            ]
            return [
                check_driver_result(driver.cuGreenCtxCreate(description, 0, flags))
                for description in descriptions
            ]
    raise SystemExit(f"the card cannot be split into {sm_count} SMs and the rest")


def create_green_stream(context: Any) -> torch.cuda.Stream:
    flags = driver.CUstream_flags.CU_STREAM_NON_BLOCKING
    stream = check_driver_result(driver.cuGreenCtxStreamCreate(context, flags, 0))
    return torch.cuda.ExternalStream(int(stream))


def measure_step_ms(step: Step, stream: torch.cuda.Stream) -> float:
    start = stream.record_event(torch.cuda.Event(enable_timing=True))
    with torch.cuda.stream(stream):
        step()
    end = stream.record_event(torch.cuda.Event(enable_timing=True))
    end.synchronize()
    return float(start.elapsed_time(end))


def main() -> None:
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    # Streams that share a hardware queue are serialized, and libraries create many streams.
    os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")
    steps = [set_up_workload(name) for name in sys.argv[1:3]]
    contexts = split_card(int(sys.argv[3]))
    timed_stream, background_stream = (create_green_stream(context) for context in contexts)
    timed, background = (
        capture_as_graph(steps[0], timed_stream),
        capture_as_graph(steps[1], background_stream),
    )
    torch.cuda.synchronize()

    # Queue enough background work to outlast two timed steps, with a margin for host time.
    timed_ms = min(measure_step_ms(timed, timed_stream) for _ in range(2))
    background_ms = min(measure_step_ms(background, background_stream) for _ in range(2))
    with torch.cuda.stream(background_stream):
        for _ in range(math.ceil((6 * timed_ms + 5) / background_ms)):
            background()
    with torch.cuda.stream(timed_stream):
        results = time_step(timed)
    timed_stream.synchronize()
    if background_stream.query():
        raise SystemExit("the other workload ended before the timed one")
    background_stream.synchronize()
    print_checksums(results)
    # `measure` reads the SM count of the context that is current at exit.
    check_driver_result(
        driver.cuCtxSetCurrent(check_driver_result(driver.cuCtxFromGreenCtx(contexts[0])))
    )


if __name__ == "__main__":
    main()
