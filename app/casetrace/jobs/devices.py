"""Finds a GPU that no other worker has, without loading torch into this process."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from casetrace.core.errors import SetupError
from casetrace.core.settings import Settings
from casetrace.jobs.liveness import claim_first

_PROBE = """
from torch import cuda
count = cuda.device_count() if cuda.is_available() else 0
print("GPUs:", *(cuda.get_device_properties(n).uuid for n in range(count)))
"""


@contextmanager
def claim_gpu(settings: Settings) -> Iterator[str | None]:
    """The `CUDA_VISIBLE_DEVICES` that shows only this worker's GPU. None if none is free."""
    # Claimed by UUID, as two containers may give the same GPU different numbers.
    names = [f"gpu-{uuid}" for uuid in _find_gpus()]
    with claim_first(settings, names) as name:
        yield None if name is None else _selector(names.index(name))


def _find_gpus() -> list[str]:
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return []
    probe = subprocess.run([sys.executable, "-P", "-c", _PROBE], capture_output=True, text=True)
    if probe.returncode:
        raise SetupError(f"The worker cannot load PyTorch:\n{probe.stderr}")
    return probe.stdout.splitlines()[-1].split()[1:]


def _selector(position: int) -> str:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[position].strip() if visible else str(position)
