"""The one loop that trains our torch networks, and their export to ONNX."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from studio.sdk.jobs import Job

N = TypeVar("N", bound=torch.nn.Module)


@contextmanager
def repeatable() -> Iterator[None]:
    """The same weights each time, without disturbing the caller's random numbers or threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(
        1
    )  # These networks are too small to gain from more, and a core stays free for cues.
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(threads)


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def laid_out(network: N) -> N:
    """With its channels last in memory, where convolutions are quickest."""
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def half_precision() -> AbstractContextManager[object]:
    """Where the processor has it, it nearly halves the time that a large network takes to train."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


def fit(
    network: torch.nn.Module, next_loss: Callable[[], torch.Tensor], steps: int, rate: float, job: Job
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.15)
    network.train()
    for step in range(steps):
        job.report(step / steps, "Training the network")
        optimiser.zero_grad()
        next_loss().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    network.eval()


def exported(
    network: torch.nn.Module, inputs: Mapping[str, torch.Tensor], free_axes: Mapping[str, Mapping[int, str]]
) -> NDArray[np.uint8]:
    file = io.BytesIO()
    # torch's newer exporter unrolls a recurrent layer to the example's length, so the older one is used.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes=free_axes,
            dynamo=False,
            do_constant_folding=False,  # The weights keep their names, for `take_weights`.
        )
    return np.frombuffer(file.getvalue(), np.uint8)


def take_weights(network: torch.nn.Module, graph: NDArray[np.uint8]) -> None:
    """Those of an exported network that have the same names and shapes."""
    own = network.state_dict()
    for stored in onnx.load_from_string(graph.tobytes()).graph.initializer:
        if stored.name in own and own[stored.name].shape == tuple(stored.dims):
            own[stored.name].copy_(torch.tensor(onnx.numpy_helper.to_array(stored)))
