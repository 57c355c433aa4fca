"""Finds what this host can train on, without loading torch into this process."""

import os
import subprocess
import sys

from casetrace.errors import SetupError

_PROBE = "import casetrace_models; print(*casetrace_models.available_devices())"


def find_devices() -> list[str]:
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return ["cpu"]
    probe = subprocess.run([sys.executable, "-P", "-c", _PROBE], capture_output=True, text=True)
    if probe.returncode:
        raise SetupError(f"The worker cannot load PyTorch:\n{probe.stderr}")
    return probe.stdout.splitlines()[-1].split()
