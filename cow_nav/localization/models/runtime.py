"""Run a network on arrays: in half precision on CUDA, else from its export on the CPU."""

import ctypes.util
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from cow_nav.cache import cache_path
from cow_nav.errors import CowNavError
from cow_nav.geometry import Array
from cow_nav.localization.models.catalog import EXPORT_FOLDER, exports_of, model_of

Network = Callable[..., list[Array]]

# More threads than this cost CPU time and gain little on a few hundred tokens.
MOST_THREADS = 4

# Each network passes through these, with its name, so that a caller can cache or time it.
WRAPPERS: list[Callable[[str, Network], Network]] = []


def prepare_models(*models: str) -> None:
    """Download and export whatever is not in the cache yet, showing progress."""
    names = (name for model in models for name in exports_of(model))
    missing = [name for name in names if not cache_path(f"{EXPORT_FOLDER}/{name}").exists()]
    if not missing:
        return
    # A process of its own hands torch's gigabytes back, and keeps Triton away from Mesa.
    export = subprocess.run(
        [sys.executable, "-m", "cow_nav.localization.models.export", *missing],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"},
    )
    if export.returncode:
        raise CowNavError(
            "The models could not be fetched from huggingface.co and prepared; the first run needs "
            f"the network and 3 GB of disk. {export.stdout.strip()}"
        )


def exported(name: str) -> Path:
    prepare_models(model_of(name))
    return cache_path(f"{EXPORT_FOLDER}/{name}")


@cache
def has_cuda() -> bool:
    # Importing torch takes seconds, so ask it only where there is a driver.
    if ctypes.util.find_library("cuda") is None:
        return False
    import torch

    return bool(torch.cuda.is_available())


def precision() -> str:
    return "cuda-fp16" if has_cuda() else "cpu-int8"


@cache
def load_network(name: str, threads: int = 0) -> Network:
    """One of `networks.NETWORKS`. With `threads` at 0 the number follows the processor."""
    network = _load(name, threads)
    for wrap in WRAPPERS:
        network = wrap(name, network)
    return network


def _load(name: str, threads: int) -> Network:
    if has_cuda():
        return torch_network(name, "cuda", "float16")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(MOST_THREADS, len(os.sched_getaffinity(0)))
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(exported(f"{name}.onnx"), options)
    names = [entry.name for entry in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def torch_network(name: str, device: str, dtype: str) -> Network:
    import torch

    from cow_nav.localization.models.networks import NETWORKS

    floats = getattr(torch, dtype)
    module = NETWORKS[name]().eval().to(device, floats)

    def run(*inputs: Array) -> list[Array]:
        tensors = [torch.tensor(array, device=device) for array in inputs]
        tensors = [t.to(floats) if t.is_floating_point() else t for t in tensors]
        with torch.inference_mode():
            return [output.float().cpu().numpy() for output in module(*tensors)]

    return run
