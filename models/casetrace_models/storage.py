"""A saved model: a folder with `model.json` and `arrays.safetensors`, and no pickles."""

import json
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

from casetrace_models.errors import DataError

FORMAT_VERSION = 1
_VALUES_FILE = "model.json"
_ARRAYS_FILE = "arrays.safetensors"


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
        values = {"format_version": FORMAT_VERSION, **state.values}
        (draft / _VALUES_FILE).write_text(json.dumps(values), encoding="ascii")
        arrays = {name: np.asarray(array, order="C") for name, array in state.arrays.items()}
        (draft / _ARRAYS_FILE).write_bytes(save(arrays))
        if folder.exists():
            folder.rename(scratch / "old")
        draft.rename(folder)
    finally:
        shutil.rmtree(scratch)


def read_state(folder: Path) -> State:
    try:
        values = json.loads((folder / _VALUES_FILE).read_bytes())
        version = int(values["format_version"])
        arrays = load_file(folder / _ARRAYS_FILE)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise DataError(f"{folder} is not a readable saved model: {error}") from error
    if version > FORMAT_VERSION:
        raise DataError(f"{folder} has model format {version}. Upgrade casetrace to open it.")
    return State(values, arrays)
