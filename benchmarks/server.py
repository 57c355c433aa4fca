"""A server for the benchmarks that go through HTTP."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.folders import BenchmarkError


@contextmanager
def running_server(key: str = "") -> Iterator[httpx.Client]:
    """A server with default settings, on SQLite in a folder that is thrown away."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(Path(sys.executable).with_name("casetrace")), "serve", "--port", str(port)]
    environment = {name: value for name, value in os.environ.items() if "CASETRACE_" not in name}
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "log").open("w") as log,
        subprocess.Popen(
            command,
            env=environment | {"CASETRACE_DATA_DIR": folder, "CASETRACE_API_KEY": key},
            stderr=log,
        ) as server,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"authorization": f"Bearer {key}"} if key else {},
            timeout=630,  # past the longest ?wait=
            trust_env=False,
            event_hooks={"response": [_raise_on_refusal]},
        ) as api,
    ):
        try:
            _wait_until_listening(server, api)
            yield api
        finally:
            server.terminate()
            _pass_on_troubles(Path(log.name))


def _pass_on_troubles(log: Path) -> None:
    with log.open() as lines:
        sys.stderr.writelines(line for line in lines if '"level": "info"' not in line)


def _wait_until_listening(server: subprocess.Popen[bytes], api: httpx.Client) -> None:
    while server.poll() is None:
        with suppress(httpx.ConnectError):
            api.get("/readyz")
            return
        time.sleep(0.5)
    raise BenchmarkError("The server did not start.")


def _raise_on_refusal(response: httpx.Response) -> None:
    if response.is_error:
        raise BenchmarkError(f"{response.url.path}: {response.read().decode()}")
