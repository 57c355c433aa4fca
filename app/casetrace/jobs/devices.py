"""Finds a GPU that no other worker has, without loading torch into this process."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from casetrace.core.errors import SetupError
from casetrace.core.settings import Settings
from casetrace.jobs.liveness import claim_first

logger = logging.getLogger(__name__)

_PROBE = "import json, casetrace_models; print(json.dumps(casetrace_models.check_gpus()))"


@contextmanager
def claim_gpu(settings: Settings) -> Iterator[str | None]:
    """The `CUDA_VISIBLE_DEVICES` that shows only this worker's GPU. None if none is free."""
    # Claimed by UUID, as two containers may give the same GPU different numbers.
    positions = {f"gpu-{uuid}": at for at, uuid in enumerate(_find_gpus()) if uuid}
    with claim_first(settings, list(positions)) as name:
        yield None if name is None else _selector(positions[name])


def _find_gpus() -> list[str | None]:
    """The UUIDs of the visible GPUs, with None for each that cannot be used."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return []
    if _is_torch_without_cuda():  # then the server need not wait seconds for the probe
        if shutil.which("nvidia-smi"):
            logger.info(
                "This PyTorch cannot use a GPU. `make run TORCH=cuda` installs one that can."
            )
        return []
    probe = subprocess.run([sys.executable, "-P", "-c", _PROBE], capture_output=True, text=True)
    if probe.returncode:
        raise SetupError(f"The worker cannot load PyTorch:\n{probe.stderr}")
    if warnings := probe.stderr.strip():  # some faults of a driver show only here
        logger.warning("PyTorch, looking for GPUs: %s", warnings)
    gpus = json.loads(probe.stdout.splitlines()[-1])
    for position, (_, fault) in enumerate(gpus):
        if fault:
            logger.warning("GPU %s cannot be used: %s", _selector(position), fault)
    return [uuid for uuid, _ in gpus]


def _is_torch_without_cuda() -> bool:
    return sys.platform == "darwin" or version("torch").endswith("+cpu")


def _selector(position: int) -> str:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[position].strip() if visible else str(position)
