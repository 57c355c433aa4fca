"""A saved model: a folder with `model.json` and `arrays.safetensors`, and no pickles."""

import hashlib
import json
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array

from casetrace_models.core.errors import DataError

FORMAT_VERSION = 2
_VALUES_FILE = "model.json"
_ARRAYS_FILE = "arrays.safetensors"
_CHECKSUM = "arrays_sha256"


@dataclass
class State:
    """What a model has learned: JSON values and arrays, by name."""

    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def put_sparse(self, name: str, matrix: csr_array) -> None:
        self.values[f"{name}.shape"] = [int(size) for size in matrix.shape]
        for part in ("data", "indices", "indptr"):
            self.arrays[f"{name}.{part}"] = getattr(matrix, part)

    def sparse(self, name: str) -> csr_array:
        parts = tuple(self.arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
        return csr_array(parts, shape=tuple(self.values[f"{name}.shape"]))


def write_state(state: State, folder: Path) -> None:
    """Write beside `folder`, then rename, so that no reader sees half a model."""
    folder = folder.resolve()  # `.` has no parent to write in
    if folder.is_file():
        raise DataError(f"{folder} is a file. A model is saved as a folder.")
    # The whole folder is replaced, so anything else in it would be lost.
    if {path.name for path in folder.glob("*")} - {_VALUES_FILE, _ARRAYS_FILE}:
        raise DataError(f"{folder} holds files that are not a saved model. Choose another folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    try:
        draft = scratch / "new"
        draft.mkdir()
        arrays = save({name: np.asarray(array, order="C") for name, array in state.arrays.items()})
        checksum = hashlib.sha256(arrays).hexdigest()
        values = {"format_version": FORMAT_VERSION, **state.values, _CHECKSUM: checksum}
        _write_through(draft / _VALUES_FILE, json.dumps(values).encode("ascii"))
        _write_through(draft / _ARRAYS_FILE, arrays)
        if folder.exists():
            folder.rename(scratch / "old")
        draft.rename(folder)
    finally:
        shutil.rmtree(scratch)


def read_state(folder: Path) -> State:
    try:
        values = json.loads((folder / _VALUES_FILE).read_bytes())
        version = int(values["format_version"])
        _check_arrays(folder / _ARRAYS_FILE, values.pop(_CHECKSUM, None))
        arrays = load_file(folder / _ARRAYS_FILE)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise DataError(f"{folder} is not a readable saved model: {error}") from error
    if version > FORMAT_VERSION:
        raise DataError(f"{folder} has model format {version}. Upgrade casetrace to open it.")
    return State(values, arrays)


def _write_through(path: Path, content: bytes) -> None:
    """Or a power cut could empty a model that was renamed into place, and a full disk go unseen."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _check_arrays(path: Path, checksum: str | None) -> None:
    """Changed weights would load, and give wrong answers. A model may have no checksum."""
    with path.open("rb") as file:
        if checksum and hashlib.file_digest(file, "sha256").hexdigest() != checksum:
            raise ValueError(f"{path.name} has changed since it was saved")
